"""A craps simulator whose every roll, bet and bankroll is a row in a SQL database."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

from craps_sql.version import __version__ as __version__

if TYPE_CHECKING:
    from craps_sql.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # The public names load on first use, so that `craps-sql --help` needs no SQLAlchemy.
        if find_spec(f"{__name__}.{name}") or (name.startswith("_") and name != "__all__"):
            raise AttributeError(name)  # `from craps_sql import limits` goes on to import it
        return globals().setdefault(name, getattr(import_module("craps_sql.api"), name))

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]
