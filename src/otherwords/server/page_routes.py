"""The page and the routes that only it calls. They may change with any release."""

import base64
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from otherwords.data.tabular import TABLE_SUFFIXES
from otherwords.documents.fitting import with_same_edges
from otherwords.documents.names import format_of
from otherwords.errors import InputError
from otherwords.rewriting.explanation import explain_result
from otherwords.rewriting.inputs import checked_text
from otherwords.rewriting.rewriter import Rewriter
from otherwords.rewriting.source import Passage
from otherwords.server.batching import Batcher
from otherwords.server.dispatch import opened, queued_call
from otherwords.server.schemas import LIMITS, DocumentBody, RequestOptions
from otherwords.text.spans import Span
from otherwords.text_files import suffix_of

_PAGE = Path(__file__).parent / "page"
_PAGE_HEADERS = {"Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'"}
_TABLES = set(TABLE_SUFFIXES) - {".json"}  # which may also be a file of messages
_MOST_SENTENCES = 8
_SPARE_CANDIDATES = 3


class _NamedDocument(DocumentBody):
    """A document whose file name tells its format."""

    name: str = Field("", max_length=300)

    def by_name(self) -> DocumentBody:
        if suffix_of(Path(self.name)) in _TABLES:
            raise InputError(
                f"{self.name} is a table. Rewrite one of its columns with: otherwords rewrite "
                "--column NAME -i TABLE -o OUTPUT"
            )
        return self.model_copy(update={"format": format_of(Path(self.name))})


class _Choices(_NamedDocument):
    """A document, and the wordings that the writer has chosen."""

    choices: dict[int, str]  # the wording of some sentences, by their index


class _Sentence(BaseModel):
    """A sentence, and the spans of it that must stay."""

    text: str = Field(max_length=LIMITS["document_characters"])
    fixed: list[tuple[int, int]] = Field([], max_length=1000)

    def passage(self) -> Passage:
        spans = [
            Span(start, end) for start, end in self.fixed if 0 <= start < end <= len(self.text)
        ]
        return Passage(checked_text(self.text), spans)


class _Sentences(RequestOptions):
    """A few sentences to rewrite with the same options."""

    sentences: list[_Sentence] = Field(max_length=_MOST_SENTENCES)
    explain: bool = False


def add_page(app: FastAPI, rewriter: Rewriter, batcher: Batcher) -> None:
    """Adds the page to an application."""

    @app.post("/page/split", include_in_schema=False)
    async def split(body: _NamedDocument, request: Request) -> JSONResponse:
        return JSONResponse(await queued_call(batcher, request, lambda: _split(body)))

    @app.post("/page/rewrite", include_in_schema=False)
    async def rewrite(body: _Sentences, request: Request) -> JSONResponse:
        return JSONResponse(await queued_call(batcher, request, lambda: _rewrite(rewriter, body)))

    @app.post("/page/join", include_in_schema=False)
    async def join(body: _Choices, request: Request) -> JSONResponse:
        return JSONResponse(await queued_call(batcher, request, lambda: _join(body)))

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html", headers=_PAGE_HEADERS)

    app.mount("/page", StaticFiles(directory=_PAGE))


def _split(body: _NamedDocument) -> dict[str, Any]:
    """Offsets count code points, and not the UTF-16 units of JavaScript."""
    document = opened(body.by_name())
    sentences = [
        s.place._asdict() | {"text": s.text, "fixed": s.fixed, "note": s.paragraph.note}
        for s in document.sentences()
    ]
    return {"text": document.text, "sentences": sentences}


def _rewrite(rewriter: Rewriter, body: _Sentences) -> list[dict[str, Any]]:
    options = body.values()
    pipeline = rewriter._pipeline(options.pop("n"), options)
    passages, answers = [sentence.passage() for sentence in body.sentences], []
    for passage, result in zip(
        passages, pipeline.rewrite(passages, _SPARE_CANDIDATES), strict=True
    ):
        answer = result.to_dict()
        fitted = (
            c | {"text": with_same_edges(passage.text, c["text"])} for c in answer["candidates"]
        )
        answer["candidates"] = [candidate for candidate in fitted if candidate["text"]]
        if body.explain and pipeline.generator.engine.has_planner:
            explanation = explain_result(pipeline, passage, result)
            answer |= {"bag": explanation.bag, "neighbours": explanation.neighbours}
        answers.append(answer)
    return answers


def _join(body: _Choices) -> dict[str, Any]:
    """Returns the document with the chosen wordings, and the indices of those that did not fit."""
    document = opened(body.by_name())
    edits = {
        index: document.fit(sentence, checked_text(body.choices[index]))
        for index, sentence in enumerate(document.sentences())
        if index in body.choices
    }
    safe = document.safe_edits([edit for edit in edits.values() if edit])
    kept = {edit.sentence.place for edit in safe}
    return {
        "text": document.rewritten(safe),
        "content": base64.b64encode(document.content(safe)).decode(),
        "refused": [i for i, edit in edits.items() if not edit or edit.sentence.place not in kept],
    }
