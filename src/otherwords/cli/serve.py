"""otherwords serve"""

import signal
import sys
from typing import Annotated

from typer import Option

from otherwords.cli.rewrite_options import CriticName, Model, Threads


def serve(
    model: Model = None,
    host: Annotated[str, Option(help="0.0.0.0 lets other machines in.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")] = 8000,
    api_key: Annotated[
        str | None, Option(envvar="OTHERWORDS_API_KEY", help="Require this of every client.")
    ] = None,
    queue: Annotated[int, Option(min=1, help="Texts that may wait before it answers 503.")] = 512,
    cors: Annotated[
        list[str] | None, Option(metavar="ORIGIN", help="Let pages from this origin call the API.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Also answer requests for this host name.")
    ] = None,
    critic: CriticName = None,
    threads: Threads = None,
) -> None:
    """Serve the HTTP API, and a page for rewriting in a browser."""
    from otherwords import server

    def ready(address: str) -> None:
        print(f"Serving on {address} with the API's docs at /docs. Ctrl-C stops.", file=sys.stderr)

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it too ends with status 0
    server.serve(
        model,
        host=host,
        port=port,
        api_key=api_key,
        queue=queue,
        threads=threads,
        critic=critic,
        cors=cors or (),
        allow_hosts=allow_host or (),
        ready=ready,
    )
