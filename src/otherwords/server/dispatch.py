"""Hands a request's work to the queue, and gives it up if the client has gone."""

import asyncio
import logging
import traceback
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from fastapi import HTTPException, Request

from otherwords.documents.document import Document
from otherwords.documents.formats import open_document
from otherwords.errors import InputError, OtherwordsError
from otherwords.rewriting.inputs import checked_text
from otherwords.server.batching import Batcher, Busy, Work
from otherwords.server.schemas import LIMITS, DocumentBody

logger = logging.getLogger(__name__)

_CLIENT_CLOSED_REQUEST = 499


async def queued(
    batcher: Batcher, request: Request, kind: Hashable, work: Work, items: Sequence[Any]
) -> Sequence[Any]:
    """Returns what `work` makes of `items`, in a batch with waiting requests of the same `kind`."""
    try:
        job = batcher.submit(kind, work, items)
        done, gone = asyncio.wrap_future(job), asyncio.ensure_future(_disconnection(request))
        either: list[asyncio.Future[Any]] = [done, gone]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            gone.cancel()
            if not done.done():
                done.cancel()
                batcher.withdraw(job)
        if not done.cancelled():
            return done.result()
    except Busy:
        raise HTTPException(
            503, "The queue is full. Try again soon.", {"Retry-After": "1"}
        ) from None
    except OtherwordsError as error:
        raise HTTPException(422, str(error)) from None
    except Exception as error:
        # Its message could quote the text, so only the place is logged.
        place = "".join(traceback.format_tb(error.__traceback__))
        logger.error("A request failed with %s at:\n%s", type(error).__name__, place)
        raise HTTPException(500, "otherwords has a fault. Please report it.") from None
    raise HTTPException(_CLIENT_CLOSED_REQUEST, "The client has gone.")


async def queued_call(batcher: Batcher, request: Request, call: Callable[[], Any]) -> Any:
    """Returns what `call` does, once a worker has run it on its own."""
    return (await queued(batcher, request, call, lambda _: [call()], [None]))[0]


async def _disconnection(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


def opened(body: DocumentBody) -> Document:
    """Returns a request's document, unless it is too long."""
    content = checked_text(body.text) if body.content is None else body.content
    document, most = open_document(content, body.format), LIMITS["document_characters"]
    if len(document.text) > most:
        raise InputError(f"The document has over {most:,} characters. Divide it into parts.")
    return document
