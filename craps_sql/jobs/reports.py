"""Showing a stored comparison or sweep again."""

from sqlalchemy.orm import Session

from craps_sql.analysis.cells import SweepResult
from craps_sql.analysis.sampled.stored import stored_comparison
from craps_sql.analysis.sampled.summary import ComparisonResult
from craps_sql.analysis.stored_sweeps import stored_sweep
from craps_sql.models import Comparison, Sweep
from craps_sql.store import catalog


def stored_result(db: Session, item_id: int | None = None) -> ComparisonResult | SweepResult:
    """What `compare` or `sweep` returned, from the rows. By default, the latest."""
    item_id = catalog.latest_id(db, Comparison, Sweep) if item_id is None else item_id
    is_sweep = catalog.item_to_report(db, item_id)[1] == "sweep"
    return stored_sweep(db, item_id) if is_sweep else stored_comparison(db, item_id)
