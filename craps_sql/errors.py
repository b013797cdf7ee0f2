"""Everything craps-sql refuses is a `CrapsError`, whose message is one line for the user."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class CrapsError(Exception):
    """The base of every error that craps-sql raises on purpose."""

    def __init__(self, message: str) -> None:
        super().__init__(one_line(message))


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


class DatabaseGone(StorageError):
    """A database file that was moved or deleted while it was in use."""


class Cancelled(CrapsError):
    """A job that was told to stop. A comparison or sweep leaves what it has in `so_far`."""

    so_far: object = None


class TooLarge(CrapsError):
    """A question that has no exact answer within the limits, though sampling would give one."""


class ClusterError(CrapsError):
    """A Dask cluster that cannot be reached, or cannot play our trials."""


def one_line(text: str) -> str:
    """`text` with no line break, no terminal escape and no password from a database URL."""
    # A URL that was taken for a path has backslashes on Windows.
    text = re.sub(r"((?:\w:/+|\w\w:\\)[^:/@\s]*:).*@", r"\1***@", text)
    text = re.sub(r"(password=)[^&\s]*", r"\1***", text)
    return re.sub(r"\s*[\x00-\x1f\x7f-\x9f]+\s*", " ", text).strip()


def printable(text: str) -> str:
    """`text` without the control characters by which a stored name could drive a terminal."""
    return text if text.isprintable() else re.sub(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]", "?", text)


def quoted(text: object) -> str:
    """A user's text, short and safe to put in a one-line message."""
    shown = one_line(str(text)[:1000])
    return repr(shown if len(shown) <= 60 else shown[:57] + "...")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


def suggestion(word: str, choices: Iterable[str], listed_by: str = "") -> str:
    """The end of a message about an unknown word: a choice that is close, or else all of them."""
    options = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(word[:60].lower(), options, n=1, cutoff=0.66):
        return f"did you mean {options[nearest[0]]!r}?"
    if listed_by:
        return f"`craps-sql {listed_by}` lists them all"
    return "choose from " + ", ".join(options.values())


@contextmanager
def located(place: object) -> Iterator[None]:
    """Puts `place` in front of the message of any refusal inside the block."""
    try:
        yield
    except CrapsError as error:
        raise type(error)(f"{place}: {error}") from None
