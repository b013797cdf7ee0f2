"""Parameters, the rule behind a bet, sweeps, weighted and logged dice, checkpoints, last ids."""

from typing import Any
from zlib import crc32

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

INT = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

# Wherever an id may stand: rows that a client has deleted can leave others that point at them.
USES = {
    "simulations": ["sqlite_sequence.seq"],
    "players": ["players.player_id", "bets.player_id", "dice_rolls.shooter_id"],
    "rounds": ["rounds.round_id", "bets.round_id", "dice_rolls.round_id"],
    "dice_rolls": ["dice_rolls.roll_id"],
    "bets": ["bets.bet_id"],
}


COLUMNS: list[tuple[str, str, sa.types.TypeEngine[Any]]] = [
    ("players", "strategy_parameters", sa.Text()),
    ("strategies", "strategy_parameters", sa.Text()),
    ("strategies", "needed_cents", INT),
    ("bets", "rule_no", sa.SmallInteger()),
    ("comparisons", "name", sa.Text()),
    ("comparisons", "notes", sa.Text()),
    ("simulations", "dice_weights", sa.Text()),
    ("comparisons", "dice_weights", sa.Text()),
    ("trials", "exposure_cents", INT),
    ("simulations", "skipped_throws", INT),
    ("supplied_dice", "shooter_ids", sa.LargeBinary()),
    ("supplied_dice", "session_ends", sa.LargeBinary()),
    ("rounds", "ends_session", sa.Boolean()),
]
FIGURES = "mean_net p_ahead p_last p_goal p_ruin cost_per_hour average_bet bankroll_needed_95"
TRIAL_HISTORY = """CREATE VIEW trial_history AS
SELECT t.comparison_id, t.trial_no, t.strategy_no, s.strategy_name, t.ending,
       t.net_cents / 100.0 AS net, t.wagered_cents / 100.0 AS wagered,
       t.drawdown_cents / 100.0 AS drawdown, t.needed_cents / 100.0 AS bankroll_needed,
       ROUND(t.exposure_cents / 100.0 / NULLIF(t.rolls, 0), 2) AS average_bet, t.rolls, t.rounds
FROM trials AS t
JOIN strategies AS s ON s.comparison_id = t.comparison_id AND s.strategy_no = t.strategy_no"""

# A damaged net is left out of `sound`, and its player gets no checkpoints.
NETS = """SELECT player_id, (settled_round_no + 499) / 500 * 500 AS round_no,
       SUM(sound) AS net, COUNT(*) - COUNT(sound) AS unsound
FROM (SELECT player_id, settled_round_no,
             CASE WHEN net_cents BETWEEN -1e13 AND 1e13 THEN net_cents END AS sound
      FROM bets WHERE settled_round_no BETWEEN 1 AND 2147483647) AS settled
GROUP BY 1, 2"""
ROUNDS_PLAYED = """SELECT simulation_id, player_id, played
FROM players JOIN simulations USING (simulation_id)
JOIN (SELECT simulation_id, COUNT(outcome) AS played FROM rounds GROUP BY simulation_id) AS counts
USING (simulation_id) WHERE played = rounds_played"""


def upgrade() -> None:
    for table, name, kind in COLUMNS:
        if sa.inspect(op.get_bind()).has_table(table):  # a client may have dropped it
            op.add_column(table, sa.Column(name, kind))
    if all(map(sa.inspect(op.get_bind()).has_table, ("trials", "strategies"))):
        op.execute(TRIAL_HISTORY)
    _bankroll_history("(r.outcome IS NOT NULL OR r.ends_session IS NOT NULL)")
    _sweeps()
    _checkpoints()
    last_ids = op.create_table(
        "last_ids",
        sa.Column("table_name", sa.Text(), nullable=False),
        sa.Column("last_id", INT, nullable=False),
        sa.PrimaryKeyConstraint("table_name", name="pk_last_ids"),
    )
    if op.get_bind().dialect.name == "sqlite":  # PostgreSQL's sequences do this for it
        rows = [{"table_name": name, "last_id": max(map(_highest, USES[name]))} for name in USES]
        op.bulk_insert(last_ids, rows)


def _bankroll_history(finished: str) -> None:
    """Makes 0001's view again, with this for its test of a finished round."""
    found, scripts = sa.inspect(op.get_bind()), op.get_context().script
    if scripts and all(map(found.has_table, ("bankroll_history", "rounds", "players", "bets"))):
        query = scripts.get_revision(down_revision).module.VIEWS["bankroll_history"]
        query = query.replace("r.outcome IS NOT NULL", finished)
        if op.get_bind().dialect.name == "sqlite":
            op.execute("DROP VIEW bankroll_history")
            op.execute(f"CREATE VIEW bankroll_history AS{query}")
        else:  # where a user's own view may depend on it
            op.execute(f"CREATE OR REPLACE VIEW bankroll_history AS{query}")


def _sweeps() -> None:
    now = sa.func.current_timestamp()
    op.create_table(
        "sweeps",
        sa.Column("sweep_id", INT, nullable=False, autoincrement=False),
        sa.Column("name", sa.Text()),
        sa.Column("created_at", sa.DateTime(timezone=True), server_default=now, nullable=False),
        sa.Column("seed", INT),
        sa.Column("trials", INT),
        sa.Column("ranked_by", sa.Text(), nullable=False),
        sa.Column("planned_cells", INT, nullable=False),
        sa.Column("partial", sa.Boolean(), nullable=False),
        sa.Column("command", sa.Text()),
        sa.Column("strategy_texts", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("sweep_id", name="pk_sweeps"),
    )
    op.create_table(
        "cells",
        sa.Column("sweep_id", INT, nullable=False),
        sa.Column("cell_no", INT, nullable=False),
        sa.Column("strategy_name", sa.Text(), nullable=False),
        sa.Column("settings", sa.Text(), nullable=False),
        sa.Column("problem", sa.Text()),
        sa.Column("tied", sa.Boolean()),
        *(sa.Column(name, sa.Double()) for name in FIGURES.split()),
        sa.Column("details", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("sweep_id", "cell_no", name="pk_cells"),
        sa.ForeignKeyConstraint(["sweep_id"], ["sweeps.sweep_id"], name="fk_cells_sweep_id"),
    )


def _checkpoints() -> None:
    names = "simulation_id", "round_no", "player_id", "net_cents", "checksum"
    table = op.create_table(
        "checkpoints",
        *(sa.Column(name, INT, nullable=False) for name in names),
        sa.PrimaryKeyConstraint(*names[:3], name="pk_checkpoints"),
        *(
            sa.ForeignKeyConstraint(
                [f"{noun}_id"], [f"{noun}s.{noun}_id"], name=f"fk_checkpoints_{noun}_id"
            )
            for noun in ("simulation", "player")
        ),
        sqlite_with_rowid=False,
    )
    bind, rows = op.get_bind(), []
    if not all(map(sa.inspect(bind).has_table, ("simulations", "players", "rounds", "bets"))):
        return
    nets = {(row.player_id, row.round_no): row for row in bind.execute(sa.text(NETS))}
    for simulation_id, player_id, played in bind.execute(sa.text(ROUNDS_PLAYED)).all():
        net = 0
        for round_no in range(500, played + 1, 500):
            if found := nets.get((player_id, round_no)):
                if found.unsound or isinstance(found.net, float):
                    break
                net += int(found.net)
            checksum = crc32(f"{round_no} {player_id} {net}".encode())
            rows.append((simulation_id, round_no, player_id, net, checksum))
    op.bulk_insert(table, [dict(zip(names, row, strict=True)) for row in rows])


def _highest(use: str) -> int:
    table, column = use.split(".")
    if not sa.inspect(op.get_bind()).has_table(table):
        return 0
    query = f"SELECT MAX({column}) FROM {table} WHERE {column} < {2**53}"
    return int(op.get_bind().scalar(sa.text(query)) or 0)


def downgrade() -> None:
    op.execute("DROP VIEW IF EXISTS trial_history")
    _bankroll_history("r.outcome IS NOT NULL")
    for table in "last_ids", "checkpoints", "cells", "sweeps":
        op.drop_table(table)
    for table, name, _ in COLUMNS:
        op.drop_column(table, name)
