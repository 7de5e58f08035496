"""The routes."""

import asyncio
import logging
import re
import traceback
from collections.abc import AsyncIterator, Hashable, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from otherwords.errors import InputError
from otherwords.rewriting import Rewriter
from otherwords.rewriting.document import sentences
from otherwords.server import schemas
from otherwords.server.batching import Batcher, Busy, Work
from otherwords.server.gate import Gate, problem
from otherwords.server.schemas import ExplainRequest, RewriteRequest, SplitRequest

logger = logging.getLogger(__name__)

_INDENT = re.compile(r"^(?:\t| {4})[ \t]*", re.MULTILINE)
_PAGE = Path(__file__).parent / "page"
_PAGE_HEADERS = {"Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'"}
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Problem, "description": meaning}
    for status, meaning in {
        401: "The API key is missing or wrong",
        413: "The body is too large",
        415: "The body is not marked as JSON",
        422: "A text or an option is not valid",
        503: "The queue is full; see Retry-After",
    }.items()
}


def create_app(
    rewriter: Rewriter, *, api_key: str | None = None, queue: int = 512, workers: int = 1
) -> FastAPI:
    """An ASGI application. `queue` is how many texts may wait for one of the `workers`."""
    batcher = Batcher(workers, queue)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await asyncio.to_thread(batcher.close)

    app: FastAPI = FastAPIOffline(
        title="otherwords",
        version=version("otherwords"),
        summary="Rewrites sentences, and keeps their names and numbers.",
        redoc_url=None,
        lifespan=lifespan,
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.add_middleware(Gate, api_key=api_key)
    app.exception_handler(RequestValidationError)(_invalid)
    # The gate checks the key. This only gives the docs a field for it.
    route: Any = {
        "responses": _REFUSALS,
        "dependencies": [Depends(HTTPBearer(auto_error=False))] if api_key else [],
    }

    @app.post("/v1/rewrite", response_model=schemas.Results, **route)
    async def rewrite(request: RewriteRequest) -> JSONResponse:
        """One result for each text, with its candidates best first."""
        options = request.values()

        def work(texts: Sequence[str]) -> list[dict[str, Any]]:
            return [result.to_dict() for result in rewriter.rewrite_many(texts, **options)]

        texts = request.texts or [] if request.text is None else [request.text]
        return JSONResponse(
            {"results": await _queued(batcher, tuple(options.values()), work, texts)}
        )

    @app.post("/v1/explain", response_model=schemas.Explained, **route)
    async def explain(request: ExplainRequest) -> JSONResponse:
        """Each word's neighbours, the bag, and where each word of the first candidate is from."""
        options = {name: value for name, value in request.values().items() if name != "n"}

        def work(texts: Sequence[str]) -> list[dict[str, Any]]:
            return [rewriter.explain(text, **options).to_dict() for text in texts]

        return JSONResponse((await _queued(batcher, work, work, [request.text]))[0])

    @app.head("/health", include_in_schema=False)
    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the model is loaded, however long the queue."""
        return {"status": "ok"}

    @app.post("/page/sentences", include_in_schema=False)
    async def split(request: SplitRequest) -> JSONResponse:
        return JSONResponse((await _queued(batcher, _split, _split, [request.text]))[0])

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html", headers=_PAGE_HEADERS)

    app.mount("/page", StaticFiles(directory=_PAGE))
    return app


def _split(texts: Sequence[str]) -> list[list[dict[str, Any]]]:
    """Places count characters, and not JavaScript's halves of them."""
    # A writer's indent starts a paragraph, where Markdown's would start code.
    flush = (_INDENT.sub(lambda found: "\n" * len(found[0]), text) for text in texts)
    return [[s.place._asdict() | {"text": s.text} for s in sentences(own, 1)] for own in flush]


async def _queued(
    batcher: Batcher, kind: Hashable, work: Work, texts: Sequence[str]
) -> Sequence[Any]:
    try:
        return await asyncio.wrap_future(batcher.submit(kind, work, texts))
    except Busy:
        raise HTTPException(
            503, "The queue is full. Try again soon.", {"Retry-After": "1"}
        ) from None
    except InputError as error:
        raise HTTPException(422, str(error)) from None
    except Exception as error:
        # Its message could quote the text, so only the place is logged.
        place = "".join(traceback.format_tb(error.__traceback__))
        logger.error("A request failed with %s at:\n%s", type(error).__name__, place)
        raise HTTPException(500, "otherwords has a fault. Please report it.") from None


async def _invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    found = []
    for own in error.errors()[:5]:
        place = ".".join(map(str, own["loc"][1:]))[:80] if own["type"] != "json_invalid" else ""
        message = str(own["msg"]).removeprefix("Value error, ").replace("tuple", "list")
        message = "not an option" if own["type"] == "extra_forbidden" else message
        found.append(f"{place or 'body'}: {message}")
    return problem(422, "; ".join(found) + ". See /docs.")
