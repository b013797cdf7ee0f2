"""What a comparison's trials add up to, gathered batch by batch in constant memory."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from craps_sql.analysis.command_line import command_line, options_of
from craps_sql.analysis.distribution import Distribution
from craps_sql.analysis.exact.edges import favours_the_player
from craps_sql.analysis.figures import Figures, TrialResults, figures_of
from craps_sql.analysis.intervals import Interval, interval
from craps_sql.game.engine.ledger import Records
from craps_sql.game.engine.state import NEVER, Clock, Ending
from craps_sql.game.strategy.notes import Notes
from craps_sql.game.trials.batches import Batch
from craps_sql.game.trials.question import Question
from craps_sql.game.trials.sampling import NO_FIGURE, RAN_SHORT

# A system's rare disasters can be missing from a sample, and the more lopsided its results the more
# trials it takes to see them. This is Cochran's rule, four times over as a sample understates skew.
FEWEST_TRIALS = 1_000
TRIALS_PER_SKEW_SQUARED = 100

# Given a strategy's number and the rolls it has played, the cents that it needs, if that is known.
Replay = Callable[[int, int], int | None]


@dataclass(frozen=True)
class StrategySummary(Figures):
    rolls: int  # in all
    mean_net_ci: Interval
    enough_trials: bool  # to trust the mean and its interval
    missed_losses: bool  # the mean is clearly above zero, though no bet favours the player
    mean_drawdown: float
    drawdown_95: float
    mean_wagered: float
    realised_edge: float | None
    realised_edge_ci: Interval
    bankroll_needed_95: float | None
    reads_bankroll: bool  # so that there is no one bankroll that it needs
    worst_trial: int
    best_trial: int


@dataclass(frozen=True)
class Difference:
    """`first` less `second`, trial by trial on the same dice."""

    first: str
    second: str
    mean: float
    ci: Interval  # wide enough to hold for all the pairs at once
    clear: bool  # more than noise


@dataclass(frozen=True)
class ComparisonResult:
    comparison_id: int
    name: str | None
    seed: int
    rules: str
    rules_in_force: str
    caveat: str | None
    dice: str | None  # if they are weighted
    terms: str
    command: str | None  # that repeats it; there is none for a Python function
    trials: int
    partial: bool
    earlier_stop_rules: bool  # those of 0.1.0
    bankroll: float
    win_goal: float | None
    open_ended: bool  # no limit was asked for, so a trial that met one was cut short
    gains_are_luck: bool  # some mean is above zero, though no bet here favours the player
    strategies: list[StrategySummary]
    differences: list[Difference]


class _Tally:
    """Values counted as they come. Merging waits until it is worth the sort."""

    def __init__(self) -> None:
        self._parts = [Distribution()]

    def add(self, values: Records) -> None:
        self._parts.append(Distribution.of(values))
        while len(self._parts) > 1 and 2 * len(self._parts[-1].values) >= len(
            self._parts[-2].values
        ):
            self._parts.append(self._parts.pop() + self._parts.pop())

    def all(self) -> Distribution:
        return sum(self._parts, Distribution())


class _Totals:
    """One strategy's trials so far."""

    def __init__(self) -> None:
        self.nets = {ending: _Tally() for ending in Ending if ending}
        self.stop_time, self.drawdown, self.needed = _Tally(), _Tally(), _Tally()
        self.rolls = self.longest = 0
        self.wagered = self.wagered_squared = self.wagered_by_net = self.exposure = 0.0
        self.worst = self.best = (NEVER, 0)  # a sort key, and the trial
        self.notes: Notes | None = None

    def add(self, first: int, trials: Records, notes: Notes) -> None:
        net, endings = trials["net"].copy(), trials["ending"].astype(np.uint8)
        for ending in np.flatnonzero(np.bincount(endings)).tolist():
            self.nets[Ending(ending)].add(net[endings == ending])
        self.stop_time.add(trials["rolls"][endings != Ending.LIMIT])
        self.drawdown.add(trials["drawdown"])
        self.needed.add(np.where(trials["needed"] == RAN_SHORT, NEVER, trials["needed"]))
        self.rolls += int(trials["rolls"].sum())
        self.longest = max(self.longest, int(trials["rolls"].max()))
        wagered = trials["wagered"].astype(float)
        self.wagered += float(wagered.sum())
        self.wagered_squared += float((wagered * wagered).sum())
        self.wagered_by_net += float((wagered * net).sum())
        self.exposure += float(trials["exposure"].sum(dtype=float))
        self.worst = min(self.worst, (int(net.min()), first + int(net.argmin())))
        self.best = min(self.best, (-int(net.max()), first + int(net.argmax())))
        self.notes = notes if self.notes is None else self.notes + notes

    def summary(
        self, question: Question, number: int, count: int, replay: Replay
    ) -> StrategySummary:
        most_rolls = question.stops.limit if question.clock == Clock.ROLLS else NEVER
        nets = {ending: tally.all() for ending, tally in self.nets.items()}
        outcomes = TrialResults(nets, self.stop_time.all(), horizon=min(self.longest, most_rolls))
        net, drawdown, notes = outcomes.net, self.drawdown.all(), self.notes or Notes()
        variance = net.variance() / 100**2
        edge, edge_ci = self._edge(net, count)
        wanted = max(FEWEST_TRIALS, TRIALS_PER_SKEW_SQUARED * net.skew() ** 2)
        needed = self.needed.all()
        reads_bankroll = bool(needed.values[0] == NO_FIGURE)
        enough = None if reads_bankroll else needed.quantile(0.95)
        if enough == NEVER:
            enough = replay(number, self.rolls)
        return StrategySummary(
            **figures_of(question, number, outcomes, self.rolls / count, self.exposure / count),
            never_bet=not self.wagered,
            sd_net=math.sqrt(variance * count / max(count - 1, 1)),
            refused=notes.refused(count),
            rules_never_fired=sorted(notes.idle),
            stake_notes=notes.stakes(),
            rolls=self.rolls,
            mean_net_ci=interval(net.mean() / 100, variance, count),
            enough_trials=count >= wanted and (variance > 0 or not self.wagered),
            missed_losses=False,
            mean_drawdown=drawdown.mean() / 100,
            drawdown_95=drawdown.quantile(0.95) / 100,
            mean_wagered=self.wagered / count / 100,
            realised_edge=edge,
            realised_edge_ci=edge_ci,
            bankroll_needed_95=None if enough is None else enough / 100,
            reads_bankroll=reads_bankroll,
            worst_trial=self.worst[1],
            best_trial=self.best[1],
        )

    def _edge(self, net: Distribution, count: int) -> tuple[float | None, Interval]:
        """Loss over money wagered. A ratio of means, so its interval is by the delta method."""
        if not self.wagered:
            return None, None
        wagered = self.wagered / count
        edge = -net.mean() / wagered
        crossed = (2 * edge * self.wagered_by_net + edge**2 * self.wagered_squared) / count
        residual = net.variance() + net.mean() ** 2 + crossed
        return edge, interval(edge, residual / wagered**2, count)


class Summariser:
    def __init__(self, question: Question, seed: int) -> None:
        self.question, self.seed, self.trials = question, seed, 0
        self._totals = [_Totals() for _ in question.strategies]
        self._gaps = {
            pair: np.zeros(2) for pair in combinations(range(len(question.strategies)), 2)
        }

    def add(self, batch: Batch) -> None:
        self.trials += batch.results.shape[1]
        for totals, trials, notes in zip(self._totals, batch.results, batch.notes, strict=True):
            totals.add(batch.first, trials, notes)
        nets = batch.results["net"].astype(float)
        for (first, second), sums in self._gaps.items():
            gap = nets[first] - nets[second]
            sums += gap.sum(), (gap * gap).sum()

    def summaries(self, replay: Replay) -> tuple[list[StrategySummary], bool]:
        """And whether any mean is above zero by luck."""
        question, rules, count = self.question, self.question.rules, self.trials
        summaries = [
            totals.summary(question, number, count, replay)
            for number, totals in enumerate(self._totals)
        ]
        luck = any(each.mean_net > 0 for each in summaries)
        luck = luck and not favours_the_player(rules, question.dice)
        return list(map(_without_an_edge, summaries)) if luck else summaries, luck

    def result(
        self, comparison_id: int, name: str | None, planned: int, replay: Replay
    ) -> ComparisonResult:
        question, rules, count = self.question, self.question.rules, self.trials
        summaries, luck = self.summaries(replay)
        differences = [
            self._difference(summaries[first], summaries[second], sums / count, luck)
            for (first, second), sums in self._gaps.items()
        ]
        options = options_of(question) | {"trials": planned, "seed": self.seed}
        return ComparisonResult(
            *(comparison_id, name, self.seed, rules.name, rules.describe(), question.caveat),
            dice=question.dice.description,
            terms=question.describe(),
            command=command_line("compare", question.strategies, options),
            trials=count,
            partial=count < planned,
            earlier_stop_rules=False,
            bankroll=question.bankroll / 100,
            win_goal=question.win_goal and question.win_goal / 100,
            open_ended=question.limit is None,
            gains_are_luck=luck,
            strategies=summaries,
            differences=differences,
        )

    def _difference(
        self, first: StrategySummary, second: StrategySummary, moments: Records, luck: bool
    ) -> Difference:
        mean, square = float(moments[0]) / 100, float(moments[1]) / 100**2
        ci = interval(mean, square - mean**2, self.trials, len(self._gaps))
        # A lead must be more than the part of it that is known to be luck.
        lucky = max((first if mean > 0 else second).mean_net, 0) * luck
        clear = ci is not None and (ci[0] > lucky or ci[1] < -lucky)
        enough = all(each.enough_trials and not each.never_bet for each in (first, second))
        return Difference(first.name, second.name, mean, ci, clear and enough)


def _without_an_edge(summary: StrategySummary) -> StrategySummary:
    """No system of bets that each lose can win on average, so its intervals must reach zero."""
    mean, edge = summary.mean_net_ci, summary.realised_edge_ci
    missed_losses = mean is not None and mean[0] > 0
    return replace(
        summary,
        missed_losses=missed_losses,
        enough_trials=summary.enough_trials and not missed_losses,
        mean_net_ci=mean and (min(mean[0], 0.0), mean[1]),
        realised_edge_ci=edge and (edge[0], max(edge[1], 0.0)),
    )
