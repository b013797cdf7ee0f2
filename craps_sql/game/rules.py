"""House rules: the named sets, and files that change their settings."""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any

from craps_sql import limits
from craps_sql.errors import InvalidInput, quoted, suggestion
from craps_sql.game import bets, money, tomlfile
from craps_sql.game.kinds import ALWAYS, KINDS, POINTS, Kind, plain

BOX_NUMBERS = (4, 5, 6, 8, 9, 10)
NAMED = ("casino", "crapless", "simplified")
OPEN_PAY_TABLES = {"fire": range(1, 7), "field": range(2, 13)}  # a house may add these numbers


@dataclass(frozen=True)
class Rules:
    """Every setting, resolved. The bets on offer are the keys of `pays`."""

    name: str
    points: tuple[int, ...]
    bar: int  # the total on which don't bets push, or 0
    dice_pass: bool
    table_min: int
    table_max: int
    chip: int
    vig_rate: Fraction
    vig_up_front: bool
    odds: Mapping[int, Fraction] = field(hash=False)
    working: Mapping[str, bool] = field(hash=False)
    pays: Mapping[str, Mapping[int, Fraction]] = field(hash=False)

    def numbers(self, kind: Kind) -> tuple[int, ...]:
        return self.points if kind.travels or kind.numbers == POINTS else kind.numbers

    def to_json(self) -> str:
        return json.dumps(asdict(self), default=str)

    def describe(self) -> str:
        """The rules in force, in a line."""
        parts = []
        if "don't pass line" not in self.pays:
            parts.append("every total but 7 is a point, no don't bets")
        elif self.bar:
            parts.append(f"don't bets push on {self.bar}")
        else:
            parts.append("don't pass wins on 12")
        if "pass odds" in self.pays:
            parts.append(self._odds_limit())
        else:
            parts.append("line bets only")
        if (self.table_min, self.table_max) != (1, limits.BET_CENTS):
            parts.append(f"bets from {money.show(self.table_min)} to {money.show(self.table_max)}")
        if self.chip > 1:
            parts.append("payouts rounded down to the dollar")
        return f"{self.name} ({', '.join(parts)})"

    @property
    def caveat(self) -> str | None:
        """What a reader must know before taking these results to a casino."""
        if self.bar or self.pays.get("don't pass line", {}).get(ALWAYS, 0) < 1:
            return None
        return "Don't pass has the advantage here; --rules casino is the real game."

    def _odds_limit(self) -> str:
        if len(multiples := set(self.odds.values())) == 1:
            return f"{float(multiples.pop()):g}x odds"
        return "3-4-5x odds" if self.odds == _odds("3-4-5x", self.points, {}) else "odds by number"


RulesLike = Rules | str | PathLike[str] | Mapping[str, Any]


def load_rules(rules: RulesLike, folder: Path = Path()) -> Rules:
    """A rule set by name, from a TOML file, or from a mapping with the keys of such a file."""
    if isinstance(rules, Rules):
        return rules
    if isinstance(rules, Mapping):
        return _customise(rules, "custom")
    if not isinstance(rules, str | PathLike):
        raise InvalidInput(f"rules must be a name, a file or a table, not {quoted(rules)}")
    if (name := str(rules).strip().lower()) in NAMED:
        return _named(name)
    path = folder / rules
    if not tomlfile.names_a_file(rules, folder):
        raise InvalidInput(f"no rule set or file named {quoted(rules)}; {suggestion(name, NAMED)}")
    with tomlfile.located(path):
        return _customise(tomlfile.parse(tomlfile.read(path)), path.stem)


def _named(name: str) -> Rules:
    simplified = name == "simplified"
    points = bets.SMALL + bets.TALL if name == "crapless" else BOX_NUMBERS
    kinds = [kind for kind in KINDS.values() if not (kind.dont and name == "crapless")]
    if simplified:
        kinds = [KINDS["pass line"], KINDS["don't pass line"]]
    return Rules(
        name=name,
        points=points,
        bar=12 if name == "casino" else 0,
        dice_pass=not simplified,
        table_min=1 if simplified else 100,
        table_max=limits.BET_CENTS if simplified else 500_000,
        chip=1,
        vig_rate=Fraction(5, 100),
        vig_up_front=True,
        odds=_odds("3-4-5x", points, {}),
        working={kind.name: kind.working for kind in kinds if kind.working is not None},
        pays={
            kind.name: {
                number: _price(price)
                for number, price in kind.pays.items()
                if kind.numbers != POINTS or number in (ALWAYS, *points)
            }
            for kind in kinds
        },
    )


_SETTINGS = (
    *("name", "base", "bar", "odds", "table_min", "table_max"),
    *("rounding", "vig", "vig_percent", "working", "pays"),
)


def _customise(table: Mapping[str, Any], name: str) -> Rules:
    given = tomlfile.settings(table, _SETTINGS)
    rules = _named(tomlfile.choice(given.pop("base", "casino"), "base", NAMED))
    base, rules = rules.name, replace(rules, name=limits.name(given.pop("name", name), "name"))
    if rules.name.lower() in NAMED and (given or rules.name.lower() != base):
        rules = replace(rules, name=f"{rules.name}, changed")
    for key, value in given.items():
        rules = replace(rules, **_setting(rules, key, value))
    if rules.table_min > rules.table_max:
        raise InvalidInput(f"table_min is above the table_max of {money.show(rules.table_max)}")
    return rules


def _setting(rules: Rules, key: str, value: Any) -> dict[str, Any]:
    """The fields of `Rules` that one key of a rules file changes."""
    if key in ("odds", "vig", "vig_percent") and "pass odds" not in rules.pays:
        raise InvalidInput(f"{key} has no meaning in simplified, which has only the line bets")
    match key:
        case "bar":
            if "don't pass line" not in rules.pays:
                raise InvalidInput("bar has no meaning in crapless, which has no don't bets")
            barred = tomlfile.choice(value, key, ("12", "2", "none"))
            return {"bar": 0 if barred == "none" else int(barred)}
        case "table_min" | "table_max":
            if (cents := money.to_cents(value, key)) > limits.BET_CENTS:
                raise InvalidInput(f"{key} must be at most {money.show(limits.BET_CENTS)}")
            return {key: cents}
        case "rounding":
            return {"chip": 1 if tomlfile.choice(value, key, ("cent", "dollar")) == "cent" else 100}
        case "vig":
            when = tomlfile.choice(value, key, ("up front", "on win"))
            return {"vig_up_front": when == "up front"}
        case "vig_percent":
            return {"vig_rate": _decimal(value, key, 25, "%") / 100}
        case "odds":
            return {"odds": _odds(value, rules.points, rules.odds)}
        case "working":
            changes = _by_bet(value, key, rules.working).items()
            flags = {bet: tomlfile.flag(on, f"working.{bet}") for bet, on in changes}
            return {"working": {**rules.working, **flags}}
        case _:
            priced = [bet for bet, pays in rules.pays.items() if pays]
            changes = _by_bet(value, key, priced).items()
            tables = {bet: _pay_table(bet, new, rules.pays[bet]) for bet, new in changes}
            return {"pays": {**rules.pays, **tables}}


def _by_bet(table: object, what: str, known: Iterable[str]) -> dict[str, Any]:
    names = {plain(name): name for name in known}
    found = {}
    for key, value in tomlfile.entries(table, what).items():
        if plain(key) not in names:
            hint = suggestion(key, names.values()) if names else "these rules have no such bets"
            raise InvalidInput(f"{what} has no setting for {quoted(key)}; {hint}")
        if names[plain(key)] in found:
            raise InvalidInput(f"{what}.{key} is given twice")
        found[names[plain(key)]] = value
    return found


def _by_number(table: object, what: str, known: Iterable[int]) -> dict[int, Any]:
    numbers = {str(number): number for number in known}
    found = {}
    for key, value in tomlfile.entries(table, what).items():
        faces = re.fullmatch(r"([1-6])-([1-6])", key)  # of a hop
        digits = "".join(sorted(faces.groups())) if faces and "66" in numbers else key
        if digits not in numbers:
            raise InvalidInput(f"{what} has no {quoted(key)}; choose from {', '.join(numbers)}")
        if numbers[digits] in found:
            raise InvalidInput(f"{what} has {quoted(key)} twice")
        found[numbers[digits]] = value
    return found


def _decimal(value: object, what: str, most: int, suffix: str) -> Fraction:
    text = str(value).strip().lower().removesuffix(suffix).strip()
    if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]{1,2})?", text) or Fraction(text) > most:
        raise InvalidInput(f"{what} must be from 0 to {most:,}{suffix}, not {quoted(value)}")
    return Fraction(text)


def _odds(
    value: object, points: tuple[int, ...], old: Mapping[int, Fraction]
) -> dict[int, Fraction]:
    if isinstance(value, Mapping):
        given = _by_number(value, "odds", points)
    elif re.fullmatch(r"3x?[-/ ]?4x?[-/ ]?5 ?x?", str(value).strip().lower()):
        given = {number: 6 - abs(7 - number) for number in points}
    else:
        given = dict.fromkeys(points, value)
    return {**old, **{n: _decimal(x, "odds", limits.ODDS_MULTIPLE, "x") for n, x in given.items()}}


def _pay_table(bet: str, value: object, old: Mapping[int, Fraction]) -> dict[int, Fraction]:
    """One price replaces the whole table; prices by number change only those numbers."""
    with tomlfile.located(f"pays.{bet}"):
        if not isinstance(value, Mapping):
            if len(set(old.values())) > 1:
                example = f'{{ {max(old)} = "3:1" }}'
                raise InvalidInput(f"this bet has several prices; name each, as in {example}")
            return dict.fromkeys(old, _price(value))
        if ALWAYS in old:
            raise InvalidInput('this bet has one price, such as "30:1"')
        numbers = OPEN_PAY_TABLES.get(bet, old)
        new = {n: _price(price) for n, price in _by_number(value, "the table", numbers).items()}
        return dict(sorted({**old, **new}.items()))


def _price(value: object) -> Fraction:
    """A payout written as "7:6", "7 to 6", "30 for 1" (the stake is part of the 30) or 30."""
    number = r"([0-9]{1,6}(?:\.[0-9]{1,2})?)"
    written = re.fullmatch(rf"{number}(?:\s*(:|to|for)\s*{number})?", str(value).strip().lower())
    if written and (stake := Fraction(written[3] or 1)):
        price = Fraction(written[1]) / stake - (written[2] == "for")
        if price > 0 and max(price.numerator, price.denominator) <= limits.RATIO_TERM:
            return price
    raise InvalidInput(
        f'{quoted(value)} is not a payout such as "7:6" or "30 for 1",'
        f" above zero and with terms up to {limits.RATIO_TERM:,}"
    )
