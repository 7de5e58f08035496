"""The searches that a call's options lead to, in the order in which they are tried.

With beam search their widths do not depend on `n`. So asking for more candidates only adds
searches, and the first candidate can only get better.
"""

from typing import NamedTuple

from otherwords.rewriting.batch_search import Decoding
from otherwords.rewriting.options import Options
from otherwords.search.beam import Beam
from otherwords.search.sampling import Sampling

_NARROW, _USUAL, _WIDE = 4, 8, 16  # beams
_FOR_REQUIRED = 6  # more beams, since they are shared among the stages of a required phrase
# What a changed word earns at the default strength, in log-probability. The likeliest output is
# nearly a copy, and a model that cannot be told how much to change needs more pressing.
_REWARD_WITH_CONTROLS, _REWARD_WITHOUT = 1.0, 2.0
_BOLDER, _LIGHTER = 0.2, -0.15  # what later attempts add to the change that they ask for

CONFIDENT, _PASSABLE, _EVEN_ODDS, ANY_CONFIDENCE = 0.75, 0.65, 0.5, 0.0


class Attempt(NamedTuple):
    """One search over the sources that still lack confident candidates."""

    decoding: Decoding
    change: float | None = None  # the amount that a control token asks for, if any
    enough: float = CONFIDENT  # a source with `n` candidates of this confidence skips the search


def least_change(strength: float) -> float:
    """Returns the share of words that should change at least: 0.2 at the default strength."""
    return 0.05 + 0.6 * strength**2


def plan_attempts(options: Options, paraphrase: bool, has_change_controls: bool) -> list[Attempt]:
    """Returns the attempts for a model of the given kind."""
    reward = _REWARD_WITH_CONTROLS if has_change_controls else _REWARD_WITHOUT
    reward = reward * (0.5 + options.strength) if paraphrase else 0.0
    change = 0.7 * options.strength
    # A style brings its own amount of change, unless the user asks for another.
    first_change = None if options.style and not options.changed("strength") else change
    power = 1.0 if options.length_power is None else options.length_power
    width_for_n = max(_NARROW, 2 * options.n)
    extra = _FOR_REQUIRED if options.require else 0

    def attempt(
        search: Beam | Sampling,
        reward_scale: float,
        asked: float | None,
        enough: float = CONFIDENT,
    ) -> Attempt:
        return Attempt(Decoding(search, reward * reward_scale, options.no_repeat), asked, enough)

    temperature = options.temperature or 1.0
    if options.search == "latent":
        decoding = Decoding(
            Beam(options.beam or 1, power), 0, options.no_repeat, width_for_n, temperature
        )
        return [Attempt(decoding, first_change)]
    if options.search == "sample":
        sampling = Sampling(width_for_n, temperature, options.top_k or 0, options.top_p or 1.0)
        attempts = [
            attempt(sampling, 0, first_change),
            attempt(sampling, 1.3, change, ANY_CONFIDENCE),
        ]
    elif options.fast:
        narrowest = Beam(2 * options.n + extra)
        attempts = [
            attempt(narrowest, 1, first_change),
            # With no critic, a candidate falls short only by changing too little.
            attempt(narrowest, 1.5, change, _PASSABLE),
            attempt(Beam(width_for_n + extra + 2), 1.3, change, ANY_CONFIDENCE),
        ]
    elif options.search == "greedy":
        attempts = [attempt(Beam(1), 1, first_change), attempt(Beam(1), 1.3, change + _BOLDER)]
    else:
        first = Beam(options.beam or _NARROW + extra, power)
        second = Beam(options.beam or _USUAL + extra, power)
        if options.search == "diverse":
            first = second = Beam(options.beam or 2, power, groups=width_for_n // 2 + 1)
        wide = Beam(max(_WIDE, 2 * second.width * second.groups), power)
        attempts = [
            attempt(first, 1, first_change),
            attempt(second, 1.3, change + _BOLDER),
            attempt(wide, 0.6, change + _BOLDER, _EVEN_ODDS),
        ]
        if has_change_controls:
            attempts.insert(2, attempt(second, 1, change + _LIGHTER, _PASSABLE))
        if width_for_n > wide.width:
            attempts.append(attempt(Beam(width_for_n, power), 1, change, ANY_CONFIDENCE))
    if not (paraphrase or has_change_controls):  # then attempts with one search would be the same
        distinct: dict[Decoding, Attempt] = {}
        for planned in attempts:
            distinct.setdefault(planned.decoding, planned)
        return list(distinct.values())
    return attempts
