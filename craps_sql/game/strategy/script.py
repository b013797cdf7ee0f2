"""A strategy's rules, as they were read from its text."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from craps_sql.game.strategy.syntax import words_in


@dataclass(frozen=True)
class StrategyText:
    """A strategy as it is stored, never taken for a path. `main_bet` is the one named after @."""

    name: str
    text: str
    main_bet: str | None = None


@dataclass(frozen=True)
class Rule:
    when: str
    numbers: tuple[int, ...] | None  # the values of n; empty for every point number
    action: str  # empty when the rule only sets memory
    bets: tuple[str, ...]
    size_key: str
    size: str
    working: bool | None
    sets: Mapping[str, str]

    @property
    def takes_most_odds(self) -> bool:
        return self.size_key == "amount" and self.size.strip().lower() == "max"

    @property
    def expressions(self) -> list[str]:
        sizes = [self.size] if self.size_key and not self.takes_most_odds else []
        return [self.when, *self.sets.values(), *sizes]


@dataclass(frozen=True)
class Strategy:
    source: StrategyText
    description: str
    main_bet: str | None
    fit_stakes: bool
    memory: Mapping[str, str] = field(hash=False)
    rules: list[Rule] = field(hash=False)

    @property
    def name(self) -> str:
        return self.source.name

    def reads(self, *words: str) -> bool:
        texts = [*self.memory.values(), *(text for rule in self.rules for text in rule.expressions)]
        return any(words_in(text).intersection(words) for text in texts)
