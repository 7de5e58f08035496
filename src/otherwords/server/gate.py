"""Turns a request away before its body is parsed: for its key, its type or its size."""

import hmac

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from otherwords.server.schemas import MOST_BYTES

_TOO_LARGE = f"The body is over {MOST_BYTES:,} bytes. Send fewer texts at a time."


def problem(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, headers)


class Gate:
    def __init__(self, app: ASGIApp, api_key: str | None) -> None:
        self._app, self._key = app, api_key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] != "POST":
            return await self._app(scope, receive, send)
        if refusal := self._refusal(Headers(scope=scope)):
            return await refusal(scope, receive, send)
        body = bytearray()
        message: Message = {"more_body": True}
        while message.get("more_body"):
            message = await receive()
            body += message.get("body", b"")
            if len(body) > MOST_BYTES:
                return await problem(413, _TOO_LARGE)(scope, receive, send)
        waiting = [{**message, "body": bytes(body)}]

        async def again() -> Message:
            return waiting.pop() if waiting else await receive()

        return await self._app(scope, again, send)

    def _refusal(self, headers: Headers) -> JSONResponse | None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        given = given.strip() if scheme.lower() == "bearer" else headers.get("x-api-key", "")
        if self._key and not hmac.compare_digest(given.encode("latin-1"), self._key.encode()):
            detail = "This server needs its API key. Send it as Authorization: Bearer KEY."
            return problem(401, detail, {"WWW-Authenticate": "Bearer"})
        length = headers.get("content-length", "")
        if length.isdecimal() and (len(length) > 12 or int(length) > MOST_BYTES):
            return problem(413, _TOO_LARGE)
        # Other sites' pages cannot send this type without the server's leave.
        if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            return problem(415, "Send JSON, with the header Content-Type: application/json.")
        return None
