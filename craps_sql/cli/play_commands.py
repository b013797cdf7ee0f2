"""The commands that need no options to be typed: serve and play."""

from contextlib import suppress
from typing import Annotated

import typer

from craps_sql.cli import interrupts, output
from craps_sql.cli.options import Db, number
from craps_sql.errors import Cancelled


def serve(
    port: Annotated[int | None, number("Default: 8711 if it is free, else any.")] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    db: Db = None,
) -> None:
    """Play at a table, try systems and look back, in your browser.

    Example: craps-sql serve
    """
    from craps_sql.web.server import serve

    def ready(address: str) -> None:
        output.say([f"Open {address}", "Ctrl-C stops it. All that you do is stored as you go."])

    with interrupts.interruptible(), suppress(Cancelled):
        serve(db, port=port, browser=not no_browser, ready=ready)
