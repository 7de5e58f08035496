"""Turns a request away before its body is parsed: for its host, key, type, size or pace."""

import asyncio
import hmac
import ipaddress
from collections.abc import Sequence

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from otherwords.server.schemas import MOST_BYTES, MOST_DOCUMENT_BYTES

BODY_SECONDS = 30.0

_DOCUMENT_ROUTES = ("/v1/document", "/page/split", "/page/join")
# Parsing JSON holds up every other request. A document's body is long strings, which parse quickly.
_MOST_COMMAS_AND_BRACKETS = 1 << 18


def problem(status: int, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    """Returns an error response."""
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, headers)


class Gate:
    """Middleware that checks a request's headers, and reads its body within limits."""

    def __init__(
        self, app: ASGIApp, api_key: str | None, allow_hosts: Sequence[str] | None
    ) -> None:
        self._app, self._key = app, api_key
        self._hosts = None if allow_hosts is None else {_host_name(host) for host in allow_hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        if not self._knows_host(headers.get("host", "localhost")):
            detail = "This server does not answer for that host name. Add it with --allow-host."
            return await problem(421, detail)(scope, receive, send)
        if scope["method"] != "POST":
            return await self._app(scope, receive, send)
        most = MOST_DOCUMENT_BYTES if scope["path"].endswith(_DOCUMENT_ROUTES) else MOST_BYTES
        if refusal := self._refusal(headers, most):
            return await refusal(scope, receive, send)
        body = bytearray()
        message: Message = {"more_body": True}
        try:
            async with asyncio.timeout(BODY_SECONDS):
                while message.get("more_body") and len(body) <= most:
                    message = await receive()
                    body += message.get("body", b"")
        except TimeoutError:
            detail = f"The body did not arrive within {BODY_SECONDS:.0f} seconds. Send it again."
            return await problem(408, detail, {"Connection": "close"})(scope, receive, send)
        if len(body) > most or sum(map(body.count, b",[{")) > _MOST_COMMAS_AND_BRACKETS:
            return await _too_large(most)(scope, receive, send)
        waiting = [{**message, "body": bytes(body)}]

        async def again() -> Message:
            return waiting.pop() if waiting else await receive()

        return await self._app(scope, again, send)

    def _knows_host(self, host: str) -> bool:
        """A page on another site can point its own name at 127.0.0.1, and would then be let in."""
        name = _host_name(host)
        if (
            self._hosts is None
            or self._hosts & {name, "*"}
            or name.rpartition(".")[2] == "localhost"
        ):
            return True
        try:
            return ipaddress.ip_address(name).is_loopback
        except ValueError:
            return False

    def _refusal(self, headers: Headers, most: int) -> JSONResponse | None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        given = given.strip() if scheme.lower() == "bearer" else headers.get("x-api-key", "")
        if self._key and not hmac.compare_digest(given.encode("latin-1"), self._key.encode()):
            detail = "This server needs its API key. Send it as Authorization: Bearer KEY."
            return problem(401, detail, {"WWW-Authenticate": "Bearer"})
        length = headers.get("content-length", "")
        if length.isdecimal() and (len(length) > 12 or int(length) > most):
            return _too_large(most)
        # Other sites' pages cannot send this type without the server's leave.
        if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            return problem(415, "Send JSON, with the header Content-Type: application/json.")
        return None


def _too_large(most: int) -> JSONResponse:
    return problem(
        413, f"The body is over {most:,} bytes or has too many parts. Send less at a time."
    )


def _host_name(host: str) -> str:
    """Returns a Host header's name or address, without its port."""
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    return name.lower().rstrip(".")
