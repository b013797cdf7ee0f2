"""Bets as players name them."""

import re
from functools import lru_cache

from craps_sql.errors import InvalidInput, quoted, suggestion
from craps_sql.game.house.bet_types import BET_TYPES, BetType


def plain(name: str) -> str:
    """A bet's name without the case, apostrophes, hyphens and spacing that do not matter."""
    bare = re.sub("['`\u00b4\u2018\u2019\u02bc]", "", name.lower()).replace("&", " and ")
    return " ".join(re.findall(r"[0-9]+|[^\s0-9_-]+", bare))


_OTHER_NAMES = {
    **{"pass": "pass line", "pass line odds": "pass odds"},
    **{"dont pass": "don't pass line", "dont pass line odds": "don't pass odds"},
    **{"any 7": "any seven", "yo": "eleven", "aces": "two", "boxcars": "twelve", "whirl": "world"},
}


@lru_cache(maxsize=1024)
def parse_bet(name: str) -> tuple[BetType, int]:
    """The kind and number in a bet's name, under any rules."""
    names = {plain(kind): kind for kind in BET_TYPES} | _OTHER_NAMES
    words = plain(name[:100]).split()
    digits: list[str] = []
    while " ".join(words) not in names and words and words[-1].isascii() and words[-1].isdigit():
        digits.insert(0, words.pop())
    kind = names.get(" ".join(words))
    if kind == "hop":
        digits = ["".join(sorted("".join(digits)))] if digits else []
    if kind is None or len(digits) > 1 or (digits and not int(digits[0])):
        raise InvalidInput(f"unknown bet {quoted(name)}; {suggestion(' '.join(words), BET_TYPES)}")
    return BET_TYPES[kind], int(digits[0]) if digits else 0
