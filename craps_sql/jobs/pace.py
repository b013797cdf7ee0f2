"""How a long job is carried out. Nothing here changes the rows that it stores."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy.orm import Session

from craps_sql import cancelling, checks, limits
from craps_sql.store.dialects import dialect_of
from craps_sql.store.failures import constraints_explained


class Progress(NamedTuple):
    item_id: int  # of the simulation or comparison
    done: int
    total: int | None
    unit: str


@dataclass(frozen=True)
class Pace:
    commit: bool = False  # after each batch; otherwise the caller commits, or not
    progress: Callable[[Progress], None] | None = None  # called after each batch
    compiled: bool | None = None  # by default, when the job is big enough to gain by it
    batch_size: int | None = None  # in rolls for a run, in trials for a comparison

    def __post_init__(self) -> None:
        if self.batch_size is not None:
            size = checks.whole_number(self.batch_size, "batch_size", limits.TRIALS)
            object.__setattr__(self, "batch_size", size)

    @contextmanager
    def job(self, db: Session) -> Iterator[None]:
        """A job that does not commit is all or nothing, even if the caller catches its error."""
        self.begin_batch(db)
        with constraints_explained(db), nullcontext() if self.commit else db.begin_nested():
            yield

    def begin_batch(self, db: Session) -> None:
        cancelling.check()
        if self.commit:  # the transaction is then ours alone
            connection = db.connection()
            dialect_of(connection).skip_key_checks(connection)

    def end_batch(self, db: Session, progress: Progress) -> None:
        if self.commit:
            db.commit()
            connection = db.connection()
            dialect_of(connection).after_batch(connection)
        if self.progress:
            self.progress(progress)
