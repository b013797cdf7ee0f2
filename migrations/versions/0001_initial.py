"""The tables and views of craps-sql 0.1."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

INT = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
SMALL, TEXT, BOOL = sa.SmallInteger(), sa.Text(), sa.Boolean()

# Views spell out computed columns, which some clients cannot see.
VIEWS = {
    "roll_history": """
SELECT r.simulation_id, r.round_no, d.roll_no, d.roll_id, d.shooter_id,
       (SELECT p.player_name FROM players AS p WHERE p.player_id = d.shooter_id) AS shooter_name,
       d.die1, d.die2, COALESCE(d.die1 + d.die2, d.called_total) AS total,
       CASE WHEN d.roll_no > 1 THEN r.point END AS point,
       CASE WHEN d.roll_no > 1 THEN
                CASE COALESCE(d.die1 + d.die2, d.called_total)
                    WHEN 7 THEN 'seven out' WHEN r.point THEN 'point made' END
            WHEN r.point IS NOT NULL THEN 'point set'
            WHEN COALESCE(d.die1 + d.die2, d.called_total) IN (7, 11) THEN 'natural'
            ELSE 'craps' END AS event,
       d.roll_timestamp
FROM rounds AS r
JOIN dice_rolls AS d ON d.round_id = r.round_id""",
    "bet_history": """
SELECT r.simulation_id, r.round_no, b.placed_roll_no, b.bet_id, b.player_id, p.player_name,
       b.bet_type, b.bet_number, b.bet_amount_cents / 100.0 AS bet_amount,
       b.working, b.called_off, b.bet_result, b.net_cents / 100.0 AS net,
       b.settled_round_no, b.settled_roll_no,
       b.bet_amount_cents, b.vig_cents, b.net_cents, b.previous_bet_id
FROM rounds AS r
JOIN bets AS b ON b.round_id = r.round_id
JOIN players AS p ON p.player_id = b.player_id""",
    "bankroll_history": """
SELECT h.simulation_id, h.round_no, h.player_id, p.player_name,
       (p.starting_bankroll_cents + h.profit - h.on_table) / 100.0 AS bankroll,
       h.on_table / 100.0 AS on_table, h.net / 100.0 AS net,
       CAST(p.starting_bankroll_cents + h.profit - h.on_table AS BIGINT) AS bankroll_cents,
       CAST(h.on_table AS BIGINT) AS on_table_cents, CAST(h.net AS BIGINT) AS net_cents
FROM (
    SELECT simulation_id, player_id, round_no, finished,
           SUM(net) OVER (so_far RANGE CURRENT ROW) AS net,
           SUM(net) OVER so_far AS profit, SUM(staked) OVER so_far AS on_table
    FROM (
        -- A mark for each player in each round, then each bet, then each that outlived its round.
        SELECT r.simulation_id, p.player_id, r.round_no, r.outcome IS NOT NULL AS finished,
               0 AS net, 0 AS staked
        FROM rounds AS r JOIN players AS p ON p.simulation_id = r.simulation_id
        UNION ALL
        SELECT r.simulation_id, b.player_id, r.round_no, FALSE,
               CASE WHEN b.settled_round_no = r.round_no THEN b.net_cents ELSE 0 END,
               CASE WHEN b.settled_round_no = r.round_no THEN 0
                    ELSE b.bet_amount_cents + b.vig_cents END
        FROM rounds AS r JOIN bets AS b ON b.round_id = r.round_id
        UNION ALL
        SELECT r.simulation_id, b.player_id, b.settled_round_no, FALSE,
               b.net_cents, -b.bet_amount_cents - b.vig_cents
        FROM rounds AS r JOIN bets AS b ON b.round_id = r.round_id
        WHERE b.settled_round_no > r.round_no
    ) AS entries
    WINDOW so_far AS (PARTITION BY simulation_id, player_id ORDER BY round_no)
) AS h
JOIN players AS p ON p.player_id = h.player_id
WHERE h.finished""",
    "probability_report": """
SELECT simulation_id, games, win_first_roll, lose_first_roll,
       total_win, games - total_win AS total_lose,
       1.0 * win_first_roll / games AS p_win_first_roll,
       1.0 * lose_first_roll / games AS p_lose_first_roll,
       1.0 * total_win / games AS p_total_win,
       1.0 * (games - total_win) / games AS p_total_lose
FROM (
    SELECT simulation_id, COUNT(*) AS games,
           COUNT(CASE event WHEN 'natural' THEN 1 END) AS win_first_roll,
           COUNT(CASE event WHEN 'craps' THEN 1 END) AS lose_first_roll,
           COUNT(CASE event WHEN 'natural' THEN 1 WHEN 'point made' THEN 1 END) AS total_win
    FROM roll_history
    WHERE event <> 'point set'
    GROUP BY simulation_id
) AS counts""",
}


def required(name: str, kind: Any, *details: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, *details, nullable=False)


def optional(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind)


def now(name: str) -> sa.Column[Any]:
    moment = sa.DateTime(timezone=True)
    return sa.Column(name, moment, server_default=sa.func.current_timestamp(), nullable=False)


def dollars(name: str) -> sa.Column[Any]:
    # SQLite works these out on reading, which costs no space. PostgreSQL before 18 must store them.
    stored = op.get_bind().dialect.name != "sqlite"
    return required(name, sa.Numeric(18, 2), sa.Computed(f"{name}_cents / 100.0", stored))


def table(name: str, key: list[str], *parts: Any, **options: Any) -> None:
    op.create_table(name, *parts, sa.PrimaryKeyConstraint(*key, name=f"pk_{name}"), **options)


def refers(name: str, column: str, target: str) -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint([column], [target], name=f"fk_{name}_{column}")


def upgrade() -> None:
    _simulations()
    _play()
    _comparisons()
    for name, query in VIEWS.items():
        op.execute(f"CREATE VIEW {name} AS{query}")


def _simulations() -> None:
    table(
        "simulations",
        ["simulation_id"],
        required("simulation_id", INT),
        optional("name", TEXT),
        now("created_at"),
        required("rules_name", TEXT),
        optional("rng", TEXT),
        optional("seed", INT),
        required("trial_no", INT),
        required("has_faces", BOOL),
        optional("planned_rounds", INT),
        optional("planned_rolls", INT),
        required("rounds_played", INT),
        required("rolls_played", INT),
        required("longest_bet_rounds", INT),
        required("unfinished", BOOL),
        required("write_token", INT),
        required("table_state", TEXT),
        required("rules", TEXT),
        sqlite_autoincrement=True,
    )
    table(
        "supplied_dice",
        ["simulation_id", "part_no"],
        required("simulation_id", INT),
        required("part_no", INT),
        required("rolls", sa.LargeBinary()),
        refers("supplied_dice", "simulation_id", "simulations.simulation_id"),
    )
    table(
        "players",
        ["player_id"],
        required("player_id", INT),
        required("simulation_id", INT),
        required("player_name", TEXT),
        required("starting_bankroll_cents", INT),
        required("bankroll_cents", INT),
        dollars("bankroll"),
        optional("ending", TEXT),
        optional("unit_cents", INT),
        required("stop_rules", TEXT),
        optional("strategy_name", TEXT),
        optional("strategy_bet", TEXT),
        optional("strategy_state", TEXT),
        optional("strategy_text", TEXT),
        refers("players", "simulation_id", "simulations.simulation_id"),
        sa.UniqueConstraint(
            "simulation_id", "player_name", name="uq_players_simulation_id_player_name"
        ),
        sa.CheckConstraint("bankroll_cents >= 0", name="bankroll_not_negative"),
    )


def _play() -> None:
    # The checks use OR because SQLite builds a lookup table for a long IN on every statement.
    table(
        "rounds",
        ["round_id"],
        required("round_id", INT),
        required("simulation_id", INT),
        required("round_no", INT),
        optional("point", SMALL),
        optional("outcome", TEXT),
        refers("rounds", "simulation_id", "simulations.simulation_id"),
        sa.UniqueConstraint("simulation_id", "round_no", name="uq_rounds_simulation_id_round_no"),
        sa.CheckConstraint("outcome = 'win' OR outcome = 'lose'", name="known_outcome"),
    )
    table(
        "dice_rolls",
        ["roll_id"],
        required("roll_id", INT),
        required("round_id", INT),
        required("roll_no", INT),
        required("shooter_id", INT),
        optional("die1", SMALL),
        optional("die2", SMALL),
        optional("called_total", SMALL),
        required("total", SMALL, sa.Computed("COALESCE(die1 + die2, called_total)", True)),
        now("roll_timestamp"),
        refers("dice_rolls", "round_id", "rounds.round_id"),
        refers("dice_rolls", "shooter_id", "players.player_id"),
        sa.CheckConstraint(
            "CASE WHEN called_total IS NULL"
            " THEN die1 + die2 IS NOT NULL AND die1 BETWEEN 1 AND 6 AND die2 BETWEEN 1 AND 6"
            " ELSE die1 IS NULL AND die2 IS NULL AND called_total BETWEEN 2 AND 12 END",
            name="two_faces_or_a_total",
        ),
    )
    table(
        "bets",
        ["bet_id"],
        required("bet_id", INT),
        required("round_id", INT),
        required("placed_roll_no", INT),
        required("player_id", INT),
        required("bet_type", TEXT),
        optional("bet_number", SMALL),
        required("bet_amount_cents", INT),
        dollars("bet_amount"),
        required("vig_cents", INT),
        required("working", BOOL),
        required("called_off", BOOL),
        required("progress", INT),
        optional("previous_bet_id", INT),
        optional("bet_result", TEXT),
        optional("net_cents", INT),
        optional("settled_round_no", INT),
        optional("settled_roll_no", INT),
        refers("bets", "round_id", "rounds.round_id"),
        refers("bets", "player_id", "players.player_id"),
        refers("bets", "previous_bet_id", "bets.bet_id"),
        sa.CheckConstraint("bet_amount_cents > 0", name="stake_above_zero"),
        sa.CheckConstraint(
            "bet_result = 'win' OR bet_result = 'lose' OR bet_result = 'push'"
            " OR bet_result = 'taken down' OR bet_result = 'changed'",
            name="known_result",
        ),
    )
    op.create_index("ix_dice_rolls_round_id", "dice_rolls", ["round_id"])
    op.create_index("ix_bets_round_id", "bets", ["round_id"])
    for name, column, where in (
        ("ix_bets_open", "player_id", sa.text("bet_result IS NULL")),
        ("ix_bets_previous_bet_id", "previous_bet_id", sa.text("previous_bet_id IS NOT NULL")),
    ):
        op.create_index(name, "bets", [column], sqlite_where=where, postgresql_where=where)


def _comparisons() -> None:
    table(
        "comparisons",
        ["comparison_id"],
        required("comparison_id", INT),
        now("created_at"),
        required("rules_name", TEXT),
        required("seed", INT),
        required("bankroll_cents", INT),
        required("unit_cents", INT),
        required("stop_rules", TEXT),
        required("planned_trials", INT),
        required("trials_played", INT),
        required("partial", BOOL),
        required("rules", TEXT),
        sqlite_autoincrement=True,
    )
    table(
        "strategies",
        ["comparison_id", "strategy_no"],
        required("comparison_id", INT),
        required("strategy_no", INT),
        required("strategy_name", TEXT),
        optional("strategy_bet", TEXT),
        optional("strategy_text", TEXT),
        refers("strategies", "comparison_id", "comparisons.comparison_id"),
    )
    table(
        "trials",
        ["comparison_id", "trial_no", "strategy_no"],
        required("comparison_id", INT),
        required("trial_no", INT),
        required("strategy_no", INT),
        required("ending", TEXT),
        required("reached_goal", BOOL),
        required("net_cents", INT),
        required("wagered_cents", INT),
        required("drawdown_cents", INT),
        optional("needed_cents", INT),
        required("rolls", INT),
        required("rounds", INT),
        sa.ForeignKeyConstraint(
            ["comparison_id", "strategy_no"],
            ["strategies.comparison_id", "strategies.strategy_no"],
            name="fk_trials_comparison_id",
        ),
        sqlite_with_rowid=False,
    )


def downgrade() -> None:
    raise SystemExit("error: going below the first revision would drop every table")
