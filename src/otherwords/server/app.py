"""The application, and the routes of its API."""

import asyncio
import base64
import threading
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline

from otherwords.errors import OtherwordsError
from otherwords.rewriting.document import rewrite_document
from otherwords.rewriting.rewriter import Rewriter
from otherwords.server import schemas
from otherwords.server.batching import Batcher
from otherwords.server.dispatch import opened, queued, queued_call
from otherwords.server.gate import Gate, problem
from otherwords.server.page_routes import add_page

_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Problem, "description": meaning}
    for status, meaning in {
        401: "The API key is missing or wrong",
        408: "The body did not arrive in time",
        413: "The body is too large",
        415: "The body is not marked as JSON",
        422: "A text or an option is not valid",
        503: "The queue is full; see Retry-After",
    }.items()
}


def create_app(
    rewriter: Rewriter,
    *,
    api_key: str | None = None,
    queue: int = 512,
    workers: int = 1,
    cors: Sequence[str] = (),
    allow_hosts: Sequence[str] | None = None,
) -> FastAPI:
    """Returns an ASGI application. `queue` is how many texts may wait for one of the `workers`.

    Pages from the origins in `cors` may call it. With `allow_hosts`, even an empty list, it answers
    only requests for a loopback address or one of those names.
    """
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
    app.add_middleware(Gate, api_key=api_key, allow_hosts=allow_hosts)
    if cors:
        origins = [origin.rstrip("/") for origin in cors]
        app.add_middleware(
            CORSMiddleware,
            allow_origins=origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
        )
    app.exception_handler(RequestValidationError)(_invalid)
    # The gate checks the key. This only gives the docs a field for it.
    route: Any = {
        "responses": _REFUSALS,
        "dependencies": [Depends(HTTPBearer(auto_error=False))] if api_key else [],
    }

    _add_rewriting(app, rewriter, batcher, route)

    @app.get("/v1/model", response_model=schemas.ModelFacts)
    async def model() -> dict[str, Any]:
        """The model's name, version, styles and limits."""
        return _model_facts(rewriter)

    @app.head("/health", include_in_schema=False)
    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the model is loaded, however long the queue."""
        return {"status": "ok"}

    add_page(app, rewriter, batcher)
    return app


def _add_rewriting(app: FastAPI, rewriter: Rewriter, batcher: Batcher, route: Any) -> None:
    @app.post("/v1/rewrite", response_model=schemas.Results, **route)
    async def rewrite(body: schemas.RewriteRequest, request: Request) -> JSONResponse:
        """One result for each text, with its candidates best first."""
        options = body.values()

        def work(texts: Sequence[str]) -> list[dict[str, Any]]:
            return [result.to_dict() for result in rewriter.rewrite_many(texts, **options)]

        texts = [body.text] if body.text is not None else (body.texts or [])
        results = await queued(batcher, request, tuple(options.values()), work, texts)
        return JSONResponse({"results": results})

    @app.post("/v1/document", response_model=schemas.RewrittenDocument, **route)
    async def document(body: schemas.DocumentRequest, request: Request) -> JSONResponse:
        """The document with its prose rewritten, and each sentence's offsets and candidates."""
        options, finished = body.values(), threading.Event()

        def stop_if_abandoned(done: int, total: int) -> None:
            if finished.is_set():
                raise OtherwordsError("The client has gone.")

        def work() -> JSONResponse:
            pipeline = rewriter._pipeline(options.pop("n"), options)
            result = rewrite_document(opened(body), pipeline, stop_if_abandoned)
            file = (
                {}
                if body.content is None
                else {"content": base64.b64encode(result.content).decode()}
            )
            return JSONResponse(result.to_dict() | file)

        try:
            response: JSONResponse = await queued_call(batcher, request, work)
        finally:
            finished.set()
        return response

    @app.post("/v1/check", response_model=schemas.Checked, **route)
    async def check(body: schemas.CheckRequest, request: Request) -> JSONResponse:
        """The chance that a reader would use each rewrite as it is."""
        pairs = body.given()
        confidences = await queued(batcher, request, "check", rewriter.check_many, pairs)
        results = [
            {"source": source, "rewrite": rewrite, "confidence": confidence}
            for (source, rewrite), confidence in zip(pairs, confidences, strict=True)
        ]
        return JSONResponse({"results": results})

    @app.post("/v1/explain", response_model=schemas.Explained, **route)
    async def explain(body: schemas.ExplainRequest, request: Request) -> JSONResponse:
        """Each word's neighbours, the bag, and where each word of the first candidate is from."""
        options = {name: value for name, value in body.values().items() if name != "n"}
        explanation = await queued_call(
            batcher, request, lambda: rewriter.explain(body.text, **options)
        )
        return JSONResponse(explanation.to_dict())


def _model_facts(rewriter: Rewriter) -> dict[str, Any]:
    model = rewriter._bundle
    manifest = model.manifest
    return {
        "name": model.name,
        "version": model.checksum[:12],
        "otherwords": version("otherwords"),
        "task": manifest.task,
        "language": manifest.language,
        "licence": manifest.licence,
        "styles": rewriter.styles,
        "critic": rewriter._has_critic,
        "limits": schemas.LIMITS | {"tokens": manifest.max_length},
    }


async def _invalid(_: Request, error: RequestValidationError) -> JSONResponse:
    faults = []
    for fault in error.errors()[:5]:
        place = ".".join(map(str, fault["loc"][1:]))[:80] if fault["type"] != "json_invalid" else ""
        message = str(fault["msg"]).removeprefix("Value error, ").replace("tuple", "list")
        message = "not an option" if fault["type"] == "extra_forbidden" else message
        faults.append(f"{place or 'body'}: {message}")
    return problem(422, "; ".join(faults) + ". See /docs.")
