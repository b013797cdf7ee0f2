"""Finding a strategy by name or path, and reading its file into rules."""

import keyword
import re
from collections.abc import Mapping
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

from craps_sql import checks, limits
from craps_sql.checks import flag
from craps_sql.errors import StrategyError, located, quoted, suggestion
from craps_sql.files.paths import names_a_file, read_text
from craps_sql.files.toml_tables import entries, parse_toml, settings
from craps_sql.game.strategy.compiler import expressions
from craps_sql.game.strategy.script import Rule, Strategy, StrategyText
from craps_sql.game.strategy.syntax import check_condition

_ACTIONS = {
    "bet": ("amount", "multiple", "to_win", "working"),
    "press": ("by", "to"),
    "regress": ("by", "to"),
    "take_down": (),
    "call_on": ("working",),
    "call_off": (),
    "leave": (),
}
_SIZES = ("amount", "multiple", "to_win", "by", "to")
_RULE_KEYS = ("when", "for", "set", "working", *_ACTIONS, *_SIZES)
_FILE_KEYS = ("name", "description", "main_bet", "fit_stakes", "memory", "rule")


def built_ins() -> dict[str, str]:
    """The text of each strategy that comes with craps-sql, by name."""
    folder = files(__package__) / "strategies"
    found = {file.name.removesuffix(".toml"): file for file in folder.iterdir()}
    return {name: found[name].read_text(encoding="utf-8") for name in sorted(found)}


def load_strategy(name: str | PathLike[str], folder: Path = Path()) -> Strategy:
    """A built-in or a file, either of which may be followed by @ and another main bet."""
    written = str(name).strip()
    base, at, bet = written.rpartition("@")
    if not at or re.search(r"[./\\]", bet):
        base, bet = written, ""
    known, word = built_ins(), re.sub(r"[\s_]+", "-", re.sub("['\u2019]", "", base.lower()))
    if word in known:
        label, text = word, known[word]
    elif base and names_a_file(base, folder):
        with located(folder / base):
            label, text = base, read_text(folder / base)
    else:
        raise StrategyError(f"no strategy or file named {quoted(base)}; {suggestion(word, known)}")
    label = f"{label}@{bet}" if bet else label
    label = checks.name(label[-limits.NAME_LENGTH :], "a strategy's name")
    return parse_strategy(StrategyText(label, text, bet or None))


def parse_strategy(strategy: StrategyText) -> Strategy:
    with located(strategy.name):
        given = settings(parse_toml(strategy.text), _FILE_KEYS)
        if strategy.main_bet and "main_bet" not in given:
            raise StrategyError("only a strategy with a main_bet, such as martingale, takes an @")
        tables = given.get("rule")
        if not isinstance(tables, list) or not tables:
            raise StrategyError("a strategy needs rules, each starting with the line [[rule]]")
        if len(tables) > limits.STRATEGY_RULES:
            raise StrategyError(f"a strategy may have at most {limits.STRATEGY_RULES} rules")
        memory = _memory(given.get("memory", {}))
        rules = []
        for number, table in enumerate(tables, 1):
            with located(f"rule {number}"):
                for key in entries(table, "a rule").keys() & set(_FILE_KEYS):
                    raise StrategyError(f"{key} belongs at the top of the file, above the rules")
                rules.append(_rule(settings(table, _RULE_KEYS, "a rule"), memory))
        main_bet = strategy.main_bet or given.get("main_bet")
        return Strategy(
            source=strategy,
            description=_text(given.get("description", given.get("name", "")), "description"),
            main_bet=None if main_bet is None else _text(main_bet, "main_bet"),
            fit_stakes=flag(given.get("fit_stakes", False), "fit_stakes"),
            memory=memory,
            rules=rules,
        )


def _memory(table: object) -> dict[str, str]:
    memory = _assignments(table, "memory")
    if len(memory) > limits.STRATEGY_MEMORY:
        raise StrategyError(f"memory may hold at most {limits.STRATEGY_MEMORY} names")
    for name in memory:
        if not re.fullmatch(r"[a-z_]\w*", checks.name(name, "a name in memory"), re.ASCII):
            raise StrategyError(f"memory: {quoted(name)} must be letters, digits and _")
        if name in expressions.WORDS or keyword.iskeyword(name):
            raise StrategyError(f"memory: {name!r} already has a meaning; choose another name")
    return memory


def _assignments(table: object, what: str) -> dict[str, str]:
    return {name: _expression(value, name) for name, value in entries(table, what).items()}


def _rule(given: dict[str, Any], memory: Mapping[str, str]) -> Rule:
    action, *extra = [key for key in given if key in _ACTIONS] or [""]
    if extra:
        raise StrategyError(f"{action} and {extra[0]} need a [[rule]] each")
    sets = _assignments(given.get("set", {}), "set")
    if not action and not sets:
        raise StrategyError(f"nothing to do; add one of {', '.join(_ACTIONS)} or set")
    for name in sets.keys() - memory.keys():
        hint = suggestion(name, memory) if memory else f"add [memory] with {name} = 0"
        raise StrategyError(f"set: {quoted(name)} is not in memory; {hint}")
    options = _ACTIONS.get(action, ())
    for key in given.keys() & {*_SIZES, "working"} - {*options}:
        hint = f"; use {' or '.join(options)}" if options else ""
        raise StrategyError(f"{key} does not go with {action or 'set'}{hint}")
    size_key, *extra = [key for key in given if key in _SIZES] or [""]
    if extra:
        raise StrategyError(f"give {size_key} or {extra[0]}, not both")
    if action == "leave" and not flag(given[action], action):
        raise StrategyError("leave can only be true; say when with `when`")
    check_condition(when := _expression(given.get("when", True), "when"))
    size = _expression(given[size_key], size_key) if size_key else ""
    return Rule(
        when=when,
        numbers=_numbers(given["for"]) if "for" in given else None,
        action=action,
        bets=() if action in ("", "leave") else _bets(given[action], action),
        size_key=size_key,
        size=re.sub(r"(?i)^([\d.]+)x$", r"\1", size) if size_key == "multiple" else size,
        working=flag(given["working"], "working") if "working" in given else None,
        sets=sets,
    )


def _numbers(value: object) -> tuple[int, ...]:
    if str(value).strip().lower() == "points":
        return ()
    if not isinstance(value, list) or not value:
        raise StrategyError(f'for must be a list such as [6, 8], or "points", not {quoted(value)}')
    return tuple(checks.whole_number(number, "each number in for", 66) for number in value)


def _bets(value: object, what: str) -> tuple[str, ...]:
    return tuple(
        _text(bet, what) for bet in (value if isinstance(value, list) and value else [value])
    )


def _text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise StrategyError(f"{what} must be text in quotes, not {quoted(value)}")
    return value


def _expression(value: object, what: str) -> str:
    if not isinstance(value, str | int | float):
        raise StrategyError(f"{what} must be a number or an expression in quotes")
    return str(value)
