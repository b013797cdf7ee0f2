"""The rows of a comparison."""

import numpy as np
from sqlalchemy import update
from sqlalchemy.orm import Session

from craps_sql.errors import NotFound
from craps_sql.game.state import Ending
from craps_sql.game.study import Batch, Study
from craps_sql.models import ComparedStrategy, Comparison
from craps_sql.store import encoding
from craps_sql.store.columns import Coded, Column, null_unless
from craps_sql.store.dialects import dialect_of, new_id


def new_comparison(db: Session, study: Study, trials: int) -> int:
    comparison_id = new_id(db.connection(), "simulations", "simulation_id")
    comparison = Comparison(
        comparison_id=comparison_id,
        rules_name=study.rules.name,
        rules=study.rules.to_json(),
        seed=study.seed,
        bankroll_cents=study.players[0].bankroll,
        unit_cents=study.players[0].unit,
        stop_rules=encoding.dump_stops(study.stops),
        planned_trials=trials,
        trials_played=0,
        partial=True,
    )
    db.add(comparison)
    db.flush()
    for number, spec in enumerate(study.players, 1):
        columns = encoding.strategy_columns(spec)
        db.add(ComparedStrategy(comparison_id=comparison_id, strategy_no=number, **columns))
    db.flush()
    return comparison_id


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
