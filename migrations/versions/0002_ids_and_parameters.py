"""The last id that each table gave out, the parameters of strategies, and the rule behind a bet."""

from typing import Any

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
    ("bets", "rule_no", sa.SmallInteger()),
]


def upgrade() -> None:
    for table, name, kind in COLUMNS:
        if sa.inspect(op.get_bind()).has_table(table):  # a client may have dropped it
            op.add_column(table, sa.Column(name, kind))
    last_ids = op.create_table(
        "last_ids",
        sa.Column("table_name", sa.Text(), nullable=False),
        sa.Column("last_id", INT, nullable=False),
        sa.PrimaryKeyConstraint("table_name", name="pk_last_ids"),
    )
    if op.get_bind().dialect.name == "sqlite":  # PostgreSQL's sequences do this for it
        rows = [{"table_name": name, "last_id": max(map(_highest, USES[name]))} for name in USES]
        op.bulk_insert(last_ids, rows)


def _highest(use: str) -> int:
    table, column = use.split(".")
    if not sa.inspect(op.get_bind()).has_table(table):
        return 0
    query = f"SELECT MAX({column}) FROM {table} WHERE {column} < {2**53}"
    return int(op.get_bind().scalar(sa.text(query)) or 0)


def downgrade() -> None:
    op.drop_table("last_ids")
    for table, name, _ in COLUMNS:
        op.drop_column(table, name)
