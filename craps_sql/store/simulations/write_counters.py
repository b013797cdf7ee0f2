"""SQLite's counts of writes, which can show that no row needs to be read again."""

import sqlite3
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection

_LOCK = """UPDATE simulations SET write_token = write_token
    WHERE simulation_id = ? AND write_token = ?"""
# A client's trigger can edit rows during our own save, and a temporary table can hide one of ours.
_ADDITIONS = """SELECT EXISTS (SELECT 1 FROM sqlite_master WHERE type = 'trigger')
    OR EXISTS (SELECT 1 FROM sqlite_temp_master)"""
_VERSIONS = "PRAGMA data_version", "PRAGMA schema_version"


@dataclass
class WriteCounters:
    write_token: int | None = None  # a rollback puts an earlier one back
    changes: int | None = None  # rows that this connection has written
    versions: tuple[Any, ...] = ()  # move with another connection's commit, or with the schema

    def note_save(self, connection: Connection, write_token: int) -> None:
        if isinstance(raw := connection.connection.dbapi_connection, sqlite3.Connection):
            self.write_token, self.changes = write_token, raw.total_changes

    def lock_if_still(self, connection: Connection, simulation_id: int) -> bool:
        """True if nothing has been written or rolled back since the save, and the lock is ours."""
        if not isinstance(raw := connection.connection.dbapi_connection, sqlite3.Connection):
            return False
        cursor, before, changes = raw.cursor(), self.versions, raw.total_changes
        stands = cursor.execute(_LOCK, [simulation_id, self.write_token]).rowcount == 1
        (added,) = cursor.execute(_ADDITIONS).fetchone()
        self.versions = raw, added, *[cursor.execute(each).fetchone() for each in _VERSIONS]
        still = stands and not added and (changes, before) == (self.changes, self.versions)
        self.changes = raw.total_changes if still else None
        return still
