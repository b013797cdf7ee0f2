"""Whatever the players try, the money adds up and every reader of the database agrees on it.

CRAPS_SQL_INVARIANT_GAMES sets how many games are played under each rule set.
"""

import os
import random
from decimal import Decimal

import pytest
from helpers import query
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from craps_sql import (
    BetRefused,
    add_player,
    change_bet,
    create_simulation,
    place_bet,
    replay,
    resolve_game,
    roll_dice,
    take_down,
    verify,
)

GAMES = int(os.environ.get("CRAPS_SQL_INVARIANT_GAMES", "3"))
HOUSES = {
    "simplified": "simplified",
    "casino": "casino",
    "crapless": "crapless",
    "whole dollars": {"rounding": "dollar", "odds": "2x", "bar": 2, "working": {"hard": True}},
    "vig on win": {"vig": "on win", "rounding": "dollar", "table_min": "0.25", "table_max": 60},
}
STARTS = {"Ann": 2_000_00, "Bob": 40_50}  # cents: Bob is always nearly broke
LINE = ["pass line", "don't pass line", "come", "don't come"]
BET_TYPES = ["place", "place to lose", "buy", "lay", "put", "repeater"]
NUMBERED = [f"{kind} {number}" for kind in BET_TYPES for number in (2, 4, 5, 6, 8)]
OTHERS = ["field", "world", "horn high 2", "hop 2-3", "hard 6", "big 8", "fire", "small", "all"]
AMOUNTS = ["10", "5", "1", "0.50", "7.77", "30", "61"]
FLAGS = [None, None, True, False]

players = st.sampled_from(range(len(STARTS)))
names = st.sampled_from(LINE) | st.sampled_from(NUMBERED) | st.sampled_from(OTHERS)
amounts, flags = st.sampled_from(AMOUNTS), st.sampled_from(FLAGS)
seeds = st.integers(0, 10**6)
picks = st.integers(0, 20)


class Casino(RuleBasedStateMachine):
    def __init__(self, db, rules):
        super().__init__()
        self.db, self.rules, self.id = db, rules, None
        self.after_round = {}

    @initialize(seed=seeds)
    def sit_down(self, seed):
        self.id = create_simulation(self.db, seed=seed, rules=self.rules).simulation_id
        self.players = [
            add_player(self.db, self.id, name, Decimal(cents) / 100).player_id
            for name, cents in STARTS.items()
        ]
        self.play_busily(seed)

    def attempt(self, service, *arguments, **options):
        before = self.money(), self.open_bets()
        try:
            service(self.db, *arguments, **options)
        except BetRefused:
            assert (self.money(), self.open_bets()) == before

    def open_bets(self):
        sql = """SELECT bet_id, player_id, bet_type, bet_number FROM bets
                 WHERE bet_result IS NULL AND player_id IN (:a, :b) ORDER BY bet_id DESC"""
        return query(self.db, sql, a=self.players[0], b=self.players[1])

    def open_bet(self, pick, kinds=None):
        """One of the open bets, as a list that is empty if there is none."""
        bets = [bet for bet in self.open_bets() if kinds is None or bet[2] in kinds]
        return bets and [bets[pick % len(bets)]]

    def money(self):
        """Each player's bankroll, money on the table and net result, in cents."""
        sql = """SELECT bankroll_cents,
                        COALESCE(SUM(bet_amount_cents + vig_cents)
                                 FILTER (WHERE bet_result IS NULL), 0),
                        COALESCE(SUM(net_cents), 0)
                 FROM players LEFT JOIN bets USING (player_id)
                 WHERE simulation_id = :id GROUP BY player_id ORDER BY player_id"""
        return query(self.db, sql, id=self.id)

    def standings(self):
        return [(bankroll, on_table) for bankroll, on_table, _ in self.money()]

    @rule(who=players, bets=st.lists(st.tuples(names, amounts), min_size=1, max_size=4), on=flags)
    def place(self, who, bets, on):
        for name, amount in bets:
            working = on if name[-1].isdigit() else None
            self.attempt(place_bet, self.players[who], name, amount, working=working)

    @rule(stakes=st.lists(amounts, min_size=1, max_size=3))
    def bet_on_the_last_winner(self, stakes):
        sql = """SELECT player_id, bet_type FROM bets
                 WHERE bet_result = 'win' AND player_id IN (:a, :b) AND bet_number IS NULL
                 ORDER BY settled_round_no DESC, settled_roll_no DESC, bet_id LIMIT 1"""
        for player, name in query(self.db, sql, a=self.players[0], b=self.players[1]):
            for amount in stakes:
                self.attempt(place_bet, player, name, amount)

    @rule(pick=picks, amount=amounts, working=flags)
    def take_odds(self, pick, amount, working):
        for _, player, kind, number in self.open_bet(pick, [*LINE, "put"]):
            if number:
                odds = f"{kind.removesuffix(' line')} odds {number}"
                self.attempt(place_bet, player, odds, amount, working=working)

    @rule(pick=picks, amount=st.none() | amounts, working=flags, called_off=flags)
    def change(self, pick, amount, working, called_off):
        for bet_id, *_ in self.open_bet(pick):
            self.attempt(change_bet, bet_id, amount, working=working, called_off=called_off)

    @rule(pick=picks)
    def take_down(self, pick):
        for bet_id, *_ in self.open_bet(pick):
            self.attempt(take_down, bet_id)

    @rule(who=players)
    def roll(self, who):
        played = roll_dice(self.db, self.players[who]).round
        if played.outcome:
            self.after_round[played.round_no] = self.standings()

    @rule(who=players)
    def finish_the_round(self, who):
        played = resolve_game(self.db, self.players[who])
        self.after_round.setdefault(played.round_no, self.standings())

    @rule(seed=seeds)
    def play_busily(self, seed):
        """Hypothesis favours simple steps, which alone would seldom crowd the table."""
        choose = random.Random(seed).choice
        for _ in range(12):
            who = choose((0, 0, 1))
            bets = [(choose(group), choose(AMOUNTS)) for group in (LINE, NUMBERED, OTHERS)]
            self.place(who, bets, choose(FLAGS))
            self.take_odds(choose(range(9)), choose(AMOUNTS), choose(FLAGS))
            self.change(choose(range(9)), choose(AMOUNTS), None, choose(FLAGS))
            if choose((True, False)):
                self.take_down(choose(range(9)))
            else:
                self.bet_on_the_last_winner([choose(AMOUNTS), choose(AMOUNTS)])
            self.roll(who)
            self.no_money_is_made_or_lost_but_by_a_bet()

    @invariant()
    def no_money_is_made_or_lost_but_by_a_bet(self):
        for start, (bankroll, on_table, net) in zip(STARTS.values(), self.money(), strict=True):
            assert bankroll >= 0
            assert bankroll + on_table == start + net

    def teardown(self):
        if self.id is None:
            return
        assert verify(self.db, self.id).problem is None
        sql = """SELECT round_no, bankroll_cents, on_table_cents FROM bankroll_history
                 WHERE simulation_id = :id ORDER BY round_no, player_id"""
        seen = [(number, *each) for number, both in self.after_round.items() for each in both]
        assert query(self.db, sql, id=self.id) == seen
        stories = list(replay(self.db, self.id))
        assert [s.round_no for s in stories if s.outcome] == list(self.after_round)
        for story in stories:
            told = [(100 * each.bankroll, 100 * each.on_table) for each in story.players]
            assert told == self.after_round.get(story.round_no, self.standings())
            assert list(replay(self.db, self.id, story.round_no, story.round_no)) == [story]


@pytest.mark.parametrize("house", HOUSES)
def test_the_books_balance_whatever_is_played(memory, house):
    run_state_machine_as_test(
        lambda: Casino(memory, HOUSES[house]),
        settings=settings(
            max_examples=GAMES,
            stateful_step_count=20,
            derandomize=True,
            deadline=None,
            suppress_health_check=list(HealthCheck),
            phases=[Phase.generate],  # shrinking a failure here takes minutes
        ),
    )
