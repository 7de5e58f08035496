"""Runs the application on uvicorn."""

import ipaddress
import logging
import os
import re
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress

import uvicorn

from otherwords.errors import InputError
from otherwords.rewriting.rewriter import Rewriter
from otherwords.runtime.graph import check_threads, share_cores
from otherwords.server.app import create_app

logger = logging.getLogger(__name__)

_DRAIN_SECONDS = 30


def serve(
    model: str | os.PathLike[str] | None = None,
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    api_key: str | None = None,
    queue: int = 512,
    threads: int | None = None,
    ready: Callable[[str], None] | None = None,
    critic: str | os.PathLike[str] | None = None,
    cors: Sequence[str] = (),
    allow_hosts: Sequence[str] = (),
) -> None:
    """Serves until Ctrl-C or SIGTERM, and then finishes the requests that it has taken.

    `ready` is given the address once the model is loaded. Port 0 takes a free one. On loopback it
    answers only for loopback names and `allow_hosts`. Pages from the `cors` origins may call it.
    """
    if api_key is not None and not (api_key.isascii() and api_key and api_key == api_key.strip()):
        raise InputError("The API key must be ASCII, not empty, and without spaces at its ends.")
    for origin in cors:
        if not re.fullmatch(r"\*|[a-z-]+://[^/\s]+/?", origin):
            raise InputError(f"{origin} is not an origin. Give one such as https://app.example.")
    check_threads(threads)
    workers, each = share_cores(threads)
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        is_loopback = ipaddress.ip_address(address).is_loopback
        if not (api_key or is_loopback):
            logger.warning("Anyone who can reach %s can use this server. Set --api-key.", host)
        rewriter = Rewriter.load(model, threads=each, critic=critic)
        rewriter.rewrite("")  # loads the weights, so that /health means ready
        hosts = [host, *allow_hosts] if is_loopback or allow_hosts else None
        app = create_app(
            rewriter, api_key=api_key, queue=queue, workers=workers, cors=cors, allow_hosts=hosts
        )
        # An access log would hold whatever a client put in its URL.
        config = uvicorn.Config(
            app, log_level="warning", access_log=False, timeout_graceful_shutdown=_DRAIN_SECONDS
        )
        if ready:
            ready(f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}")
        with suppress(KeyboardInterrupt):  # uvicorn raises its signal again once it has drained
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError, TypeError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0
        why = os.strerror(number) if number > 0 else error
        raise InputError(
            f"Cannot listen on {host}:{port}: {why}. Change --host or --port."
        ) from None
    # Connections inherit it. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
