"""Everything craps-sql refuses is a `CrapsError`, whose message is one line for the user."""

from collections.abc import Iterable
from difflib import get_close_matches


class CrapsError(Exception):
    """The base of every error that craps-sql raises on purpose."""


class InvalidInput(CrapsError):
    """A value, name or file that makes no sense."""


class BetRefused(CrapsError):
    """A bet, or a change to one, that the house rules forbid."""


class InsufficientFunds(BetRefused):
    """A bet that the bankroll cannot cover."""


class OutOfDice(CrapsError):
    """The supplied dice have all been rolled."""


class StrategyError(CrapsError):
    """A strategy that cannot be read or cannot go on."""


class NotFound(CrapsError):
    """No such database, simulation, comparison, player or bet."""


class StorageError(CrapsError):
    """A database that cannot be opened or written."""


def quoted(text: object) -> str:
    """A user's text, short and safe to put in a one-line message."""
    shown = str(text)
    return repr(shown if len(shown) <= 60 else shown[:57] + "...")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown word: the nearest choice, or else a few of them."""
    options = list(choices)
    nearest = get_close_matches(word[:60], options, n=1, cutoff=0.5 if len(options) <= 12 else 0)
    return f"did you mean {nearest[0]!r}?" if nearest else "choose from " + ", ".join(options)
