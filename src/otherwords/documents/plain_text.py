"""Plain text and e-mail. Greetings, sign-offs, signatures, headers and quoted replies stay."""

import email
import re
from collections.abc import Iterator, Sequence

from otherwords.documents.document import Document, lines_of, stripped
from otherwords.documents.paragraph import Paragraph, paragraph_of_lines
from otherwords.documents.sentences import breaks_off, ends_a_sentence
from otherwords.errors import InputError
from otherwords.text.spans import Span

# What opens a task, a footnote, a list's item, a definition or a field.
LABEL = re.compile(
    r"(?:\[[ xX]\]|\[\^[^\]]{1,40}\]:|[-*+•◦▪·–—:]|\(?\w{1,2}\)|\d{1,3}\.|P\.?S\.?:?"
    r"|[A-Z]\w{0,30}(?: \w{1,30})?:)\s+"
)

_HEADER = re.compile(
    r"(?:From|To|Cc|Bcc|Subject|Date|Sent|Reply-To|Received|Return-Path|[A-Z][\w]*-[\w-]+): ", re.I
)
_ATTRIBUTION = re.compile(r".{0,200}\bwrote:$")
# All that follows one of these is somebody else's message.
_OTHER_MESSAGE = re.compile(r"-{2,} ?(?:Original|Forwarded) message ?-{2,}", re.IGNORECASE)
_DEVICE_SIGNATURE = re.compile(r"Sent from my .{1,40}")
_GREETING = re.compile(
    r"(?:Hi|Hello|Hey|Dear|Good (?:morning|afternoon|evening))\b[^.!?]{0,60}[,:!.]?"
)
_RULE = re.compile(r"[-=_*~]{3,}|--")
_SHORT_LINE = 45  # characters; wrapped prose has none before its last line
_RAGGEDNESS = 12  # characters by which a hand-wrapped line may fall short of the longest
_LONGEST_SIGN_OFF = 7  # words
_LONGEST_SIGNATURE = 10  # lines; if more follow a bare "--", it only divides the text


class PlainText(Document):
    """Text with no markup. Lines are joined only where they look like wrapped prose."""

    def paragraphs(self) -> Iterator[Paragraph]:
        signed_off = False
        for block in self._blocks():
            headers = [line for line in map(self._line, block) if _HEADER.match(line)]
            opens_with_header = bool(_HEADER.match(self._line(block[0])))
            if opens_with_header and (len(headers) > 1 or headers[0].startswith("Subject")):
                continue
            for run in self._runs(block):
                label = LABEL.match(self.text, *run[0])
                run[0] = Span(label.end() if label else run[0].start, run[0].end)
                paragraph = paragraph_of_lines(self.text, run)
                is_sentence = ends_a_sentence(paragraph.text)
                if len(run) == 1 and not label and is_salutation(paragraph.text):
                    signed_off = not _GREETING.match(paragraph.text)
                    continue
                is_boilerplate = _ATTRIBUTION.match(paragraph.text) or _DEVICE_SIGNATURE.match(
                    paragraph.text
                )
                is_unfinished = not is_sentence and (
                    signed_off or (self._is_indented(run[0]) and not label)
                )
                if not (is_boilerplate or is_unfinished or _is_title(paragraph.text)):
                    yield paragraph

    def _line(self, line: Span) -> str:
        return self.text[line.start : line.end]

    def _is_indented(self, line: Span) -> bool:
        return self.text[max(0, line.start - 4) : line.start].endswith(("    ", "\t"))

    def _blocks(self) -> Iterator[list[Span]]:
        """Yields the lines between blank ones, leaving out quoted and underlined lines."""
        block: list[Span] = []
        lines = lines_of(self.text)
        for number, whole_line in enumerate(lines, 1):
            line = stripped(self.text, whole_line)
            text = self._line(line)
            is_signature = self._line(whole_line) == "-- " or (
                text == "--" and len(lines) - number <= _LONGEST_SIGNATURE
            )
            if is_signature or _OTHER_MESSAGE.fullmatch(text):
                break
            if text and not text.startswith((">", "|")) and not _RULE.fullmatch(text):
                block.append(line)
                continue
            if (
                _RULE.fullmatch(text)
                and len(block) == 1
                and not ends_a_sentence(self._line(block[0]))
            ):
                block = []
            if block:
                yield block
            block = []
        if block:
            yield block

    def _runs(self, block: Sequence[Span]) -> Iterator[list[Span]]:
        """Yields the lines of a block, together where one sentence runs on into the next line."""
        width, run = max(end - start for start, end in block), [block[0]]
        for line in [*block[1:], None]:
            if line and _runs_on(self._line(run[-1]), self._line(line), width):
                run.append(line)
                continue
            last = self._line(run[-1])
            # Wrapped prose ends in a mark. Lines without one are separate, such as a list's.
            if ends_a_sentence(last) or last.endswith(":"):
                yield run
            else:
                yield from ([single] for single in run)
            run = [line] if line else []

    def may_start_line(self, text: str) -> bool:
        return not (text.startswith((">", "|", "--")) or LABEL.match(text))

    def structure(self, text: str) -> object:
        lines = (text[start:end] for start, end in lines_of(text))
        return [re.match(r"[\s>|]*(?:-- ?$)?", line)[0] for line in lines]  # type: ignore[index]


class Email(PlainText):
    """A saved message whose body is plain, unencoded text."""

    def __init__(self, text: str, encoding: str = "utf-8") -> None:
        super().__init__(text, encoding)
        message = email.message_from_string(text)
        transfer = str(message.get("Content-Transfer-Encoding", "")).strip().lower()
        if message.get_content_type() != "text/plain" or transfer in ("base64", "quoted-printable"):
            raise InputError(
                "This message is encoded or has several parts. Copy its text into a .txt file."
            )


def is_salutation(line: str) -> bool:
    """Returns whether a line that stands alone is a greeting or a sign-off."""
    is_short = len(line.split()) <= _LONGEST_SIGN_OFF
    return is_short and (line.endswith(",") or bool(_GREETING.fullmatch(line)))


def _is_title(text: str) -> bool:
    """A heading, a job's title or an address has capitals on most words, and no closing mark."""
    long_words = [word for word in text.split() if len(word) > 3]
    capitalised = sum(not word[0].islower() for word in long_words)
    return not ends_a_sentence(text) and 3 * capitalised > 2 * len(long_words)


def _runs_on(line: str, following: str, width: int) -> bool:
    if LABEL.match(following) or ends_a_sentence(line) or line.endswith(":"):
        return False
    if following[0].islower() or breaks_off(line):
        return not _GREETING.fullmatch(line)
    is_full = len(line) + len(following.split()[0]) + _RAGGEDNESS >= width
    return len(line) >= _SHORT_LINE and is_full
