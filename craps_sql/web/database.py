"""The one database that a server works on. No request can name another."""

from contextlib import AbstractContextManager

from sqlalchemy.orm import Session

from craps_sql.store.database import Target, connect, describe


class Database:
    def __init__(self, target: Target) -> None:
        self.target, self.name = target, describe(target)

    def reading(self) -> AbstractContextManager[Session]:
        """All that a GET may use."""
        return connect(self.target, read_only=True)

    def writing(self) -> AbstractContextManager[Session]:
        """Commits, and lets go of the write lock, before the request ends."""
        return connect(self.target, create=False)
