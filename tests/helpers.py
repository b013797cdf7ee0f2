"""What several test files share."""

import os
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import text

from craps_sql.game.strategy.script import StrategyText

ROOT = Path(__file__).parents[1]
PATIENCE = 120  # seconds that a test waits for anything
# Where a test gives no seed, the one that is drawn follows from this: it is the same every time.
LUCK = os.environ.get("CRAPS_SQL_TEST_LUCK", "")


def _program(*changes):
    """`python -m craps_sql`, after these statements."""
    seeded = f"import random, secrets; secrets.randbelow = random.Random({LUCK!r}).randrange"
    # Tests that run in the background, or under nohup, would hand on signals that are ignored.
    heeding = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        " signal.signal(getattr(signal, 'SIGHUP', signal.SIGTERM), signal.SIG_DFL);"
        " signal.signal(signal.SIGTERM, signal.SIG_DFL)"
    )
    main = "import runpy; runpy.run_module('craps_sql', run_name='__main__', alter_sys=True)"
    return [sys.executable, "-c", "; ".join([seeded, heeding, *changes, main])]


_SMALL_BATCHES = "from craps_sql.jobs import runs; runs.BATCH_ROLLS = 40"
CRAPS_SQL = _program()
# With small batches, so that a short run makes many commits.
IN_SMALL_BATCHES = _program(_SMALL_BATCHES)
# The same, but it lingers near its end, so that a test that is slow to stop it is not too late.
TO_BE_STOPPED = _program(
    "import time; from craps_sql.jobs.pace import Pace; end_batch = Pace.end_batch",
    "Pace.end_batch = lambda pace, db, now:"
    " (end_batch(pace, db, now), time.sleep(now.done > 0.9 * now.total))",
    _SMALL_BATCHES,
)


def faces(*totals):
    """Dice that make these totals, the easy way where there is one. A pair passes through."""
    return [t if isinstance(t, tuple) else (max(t - 6, 1), min(t - 1, 6)) for t in totals]


class Process(subprocess.Popen):
    """Killed if it outlasts our patience, so that no wait for it or its output is endless."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self._deadline = threading.Timer(PATIENCE, self.kill)
        self._deadline.daemon = True
        self._deadline.start()

    def wait(self, timeout=None):
        status = super().wait(timeout)
        self._deadline.cancel()
        return status


def polls(what, pause):
    """Loop over this until `what` has happened. It fails the test if that takes too long."""
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        yield
        time.sleep(pause)
    raise AssertionError(f"waited {PATIENCE} seconds for {what}")


def start(*arguments, program=CRAPS_SQL, **options):
    """craps-sql as a process of its own."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return Process([*program, *map(str, arguments)], **{**pipes, **options})


def query(db, sql, **parameters):
    return [tuple(row) for row in db.execute(text(sql), parameters)]


def sql(path, *statements):
    """As a client would, with foreign keys off. Returns the last statement's rows."""
    with closing(sqlite3.connect(path, isolation_level=None)) as raw:
        return [raw.execute(statement).fetchall() for statement in statements][-1]


def wait_for_rounds(db, process, rounds):
    for _ in polls(f"round {rounds}", 0.002):
        ((played,),) = query(db, "SELECT MAX(rounds_played) FROM simulations")
        db.rollback()
        if (played or 0) >= rounds:
            return
        assert process.poll() is None, process.communicate()


def rows_of(db, simulation_id):
    """All that a simulation's play stored, without the ids and times that differ between copies."""
    queries = {
        "rounds": """SELECT round_no, point, outcome FROM rounds
                     WHERE simulation_id = :id ORDER BY round_no""",
        "rolls": """SELECT round_no, roll_no, shooter_name, die1, die2, total FROM roll_history
                    WHERE simulation_id = :id ORDER BY roll_id""",
        "bets": """SELECT round_no, placed_roll_no, player_name, bet_type, bet_number,
                          bet_amount_cents, vig_cents, working, called_off, bet_result, net_cents,
                          settled_round_no, settled_roll_no, previous_bet_id IS NULL
                   FROM bet_history WHERE simulation_id = :id ORDER BY bet_id""",
        "players": """SELECT player_name, bankroll_cents FROM players
                      WHERE simulation_id = :id ORDER BY player_id""",
    }
    return {name: query(db, sql, id=simulation_id) for name, sql in queries.items()}


def rules(*bodies, top=""):
    return StrategyText("mine.toml", top + "".join(f"\n[[rule]]\n{body}" for body in bodies))
