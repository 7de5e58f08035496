"""Rewrites a document: each of its sentences through the pipeline, and back into its place."""

import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from statistics import mean

from otherwords.documents.document import Document, Edit, lines_of
from otherwords.documents.sentences import Sentence
from otherwords.errors import InputError
from otherwords.rewriting.pipeline import Pipeline
from otherwords.rewriting.result import Candidate, DocumentResult, Result, SentenceResult
from otherwords.rewriting.source import Passage
from otherwords.text.words import wording

_NO_PROSE = "No sentence was found. Headings, code, labels and fragments stay as they are."
_DID_NOT_FIT = "No candidate fitted its markup, its line breaks or its closing mark."
_ALTERED_STRUCTURE = "Its rewrite would have altered the document's structure."
_SPARE_CANDIDATES = 3  # besides those asked for, in case the best do not fit
_QUOTED_LENGTH = 40


def rewrite_document(
    document: Document, pipeline: Pipeline, watch: Callable[[int, int], None] | None = None
) -> DocumentResult:
    """Returns the rewritten document, with a result for each sentence."""
    sentences, results, edits = document.sentences(), [], []
    for result, edit in rewrite_sentences(document, sentences, pipeline):
        results.append(result)
        edits += [edit] if edit else []
        if watch:
            watch(len(results), len(sentences))
    safe = document.safe_edits(edits)
    kept = {edit.sentence.place.start for edit in safe}
    results = [
        replace(result, candidates=[], notes=[_ALTERED_STRUCTURE])
        if result.candidates and result.start not in kept
        else result
        for result in results
    ]
    notes = (
        [*document.notes, *_notes(document, results)] if results else [*document.notes, _NO_PROSE]
    )
    candidates = [_whole(document.rewritten(safe), results)] if safe else []
    return DocumentResult(document.text, candidates, notes, results, document.content(safe))


def rewrite_sentences(
    document: Document, sentences: Sequence[Sentence], pipeline: Pipeline
) -> Iterator[tuple[SentenceResult, Edit | None]]:
    """Yields each sentence's result, with only candidates that fit, and the edit for its best."""
    if pipeline.options.require:
        raise InputError("A required phrase would go into every sentence. Use keep or prefer.")
    passages = (Passage(s.text, s.fixed) for s in sentences if not s.paragraph.note)
    rewritten = pipeline.stream(passages, extra=_SPARE_CANDIDATES)
    for sentence in sentences:
        note = sentence.paragraph.note
        result = Result(sentence.text, [], [note]) if note else next(rewritten)
        fitting: dict[str, tuple[Candidate, Edit]] = {}
        for candidate in result.candidates:
            if len(fitting) < pipeline.options.n and (
                edit := document.fit(sentence, candidate.text)
            ):
                fitting.setdefault(wording(edit.text), (replace(candidate, text=edit.text), edit))
        candidates = [candidate for candidate, _ in fitting.values()]
        notes = [_DID_NOT_FIT] if result.candidates and not candidates else result.notes
        start, end = sentence.place
        best = next((edit for _, edit in fitting.values()), None)
        yield SentenceResult(sentence.text, candidates, notes, start=start, end=end), best


def _notes(document: Document, results: Sequence[SentenceResult]) -> Iterator[str]:
    """Yields a note for each sentence that stayed as it was."""
    line_starts = [line.start for line in lines_of(document.text)]
    for result in results:
        if not result.candidates:
            source = result.source
            quoted = (
                source if len(source) <= _QUOTED_LENGTH else source[: _QUOTED_LENGTH - 3] + "..."
            )
            line = bisect.bisect(line_starts, result.start)
            yield f'Line {line}: kept "{quoted}" {" ".join(result.notes)}'


def _whole(text: str, results: Sequence[SentenceResult]) -> Candidate:
    """Averages the change over all sentences, and the other figures over the rewritten ones."""
    firsts = [result.candidates[0] for result in results if result.candidates]
    confidences = [first.confidence for first in firsts if first.confidence is not None]
    return Candidate(
        text,
        round(mean(first.score for first in firsts), 4),
        round(sum(first.change for first in firsts) / len(results), 4),
        round(mean(confidences), 4) if confidences else None,
    )
