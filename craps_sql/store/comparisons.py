"""The rows of a comparison."""

from collections.abc import Iterable

import numpy as np
from sqlalchemy import update
from sqlalchemy.orm import Session

from craps_sql.errors import NotFound
from craps_sql.game.engine.state import NEVER, NO_FLOOR, Clock, Ending
from craps_sql.game.trials.batches import Batch
from craps_sql.game.trials.question import Question
from craps_sql.models import ComparedStrategy, Comparison
from craps_sql.store.dialects import dialect_of, new_id
from craps_sql.store.dialects.columns import Coded, Column, null_unless
from craps_sql.store.values import documents, encoding
from craps_sql.store.values.damage import damaged
from craps_sql.store.values.documents import StopRules
from craps_sql.store.values.stored_rules import layout_of


def new_comparison(db: Session, question: Question, seed: int, trials: int) -> int:
    comparison_id = new_id(db.connection(), "simulations", "simulation_id")
    comparison = Comparison(
        comparison_id=comparison_id,
        rules_name=question.rules.name,
        rules=question.rules.to_json(),
        seed=seed,
        bankroll_cents=question.bankroll,
        unit_cents=question.unit,
        stop_rules=encoding.dump_stops(question.stops, open_ended=question.limit is None),
        planned_trials=trials,
        trials_played=0,
        partial=True,
    )
    db.add(comparison)
    db.flush()
    for number, entrant in enumerate(question.entrants, 1):
        columns = encoding.strategy_columns(entrant)
        db.add(ComparedStrategy(comparison_id=comparison_id, strategy_no=number, **columns))
    db.flush()
    return comparison_id


def stored_question(comparison: Comparison, strategies: Iterable[ComparedStrategy]) -> Question:
    stops, bankroll = encoding.load_stops(comparison), comparison.bankroll_cents
    if not stops.clock:
        raise damaged(comparison, "stop_rules has no limit on rolls, rounds or shooters")
    return Question(
        layout_of(comparison).rules,
        tuple(map(encoding.stored_strategy, strategies)),
        bankroll,
        comparison.unit_cents,
        None if stops.floor == NO_FLOOR else bankroll - stops.floor,
        None if stops.goal == NEVER else stops.goal - bankroll,
        Clock(stops.clock),
        None if documents.read(comparison, "stop_rules", StopRules).open_ended else stops.limit,
    )


def save_trials(db: Session, comparison_id: int, batch: Batch) -> None:
    """Batches come in order, so a partial comparison holds exactly its first trials."""
    strategies, count = batch.results.shape
    played = batch.first + count - 1
    progress = update(Comparison).filter_by(comparison_id=comparison_id)
    progress = progress.values(trials_played=played, partial=Comparison.planned_trials > played)
    connection = db.connection()
    if not connection.execute(progress).rowcount:
        raise NotFound(f"comparison {comparison_id} was deleted while it was being played")
    rows = batch.results.T.ravel()
    columns: dict[str, Column] = {
        "comparison_id": comparison_id,
        "trial_no": np.arange(batch.first, played + 1).repeat(strategies),
        "strategy_no": np.tile(np.arange(1, strategies + 1), count),
        "ending": Coded(rows["ending"], encoding.ENDINGS),
        "reached_goal": Coded(rows["ending"], [ending == Ending.GOAL for ending in Ending]),
        "net_cents": rows["net"],
        "wagered_cents": rows["wagered"],
        "drawdown_cents": rows["drawdown"],
        "needed_cents": null_unless(rows["needed"] >= 0, rows["needed"]),
        "rolls": rows["rolls"],
        "rounds": rows["rounds"],
    }
    dialect_of(connection).copy_in(connection, "trials", columns, len(rows))
