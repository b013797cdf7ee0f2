import random
from decimal import Decimal

import pytest

from craps_sql import InvalidInput
from craps_sql.game.house.money import show, to_cents, to_dollars


@pytest.mark.parametrize(
    ("amount", "cents"),
    [
        (10, 1000),
        (0.1, 10),
        (19.99, 1999),
        ("$1,000", 100_000),
        (" $ 1,234,567.8 ", 123_456_780),
        (".5", 50),
        ("10.000", 1000),
        (Decimal("1E+2"), 10_000),
        (10**12, 10**14),
    ],
)
def test_amounts_are_read_to_the_cent(amount, cents):
    assert to_cents(amount) == cents


@pytest.mark.parametrize(
    ("amount", "words"),
    [
        *((bad, "more than zero") for bad in (0, "0.00", -5, "-$5", "$-5", -(10**5000))),
        *((bad, "whole cents") for bad in (0.001, "10.005", 0.1 + 0.2, Decimal("1E-999999"))),
        *((bad, "at most") for bad in (10**12 + 1, 1e300, Decimal("1E+999999"), 10**5000)),
        *(
            (bad, "must be dollars")
            for bad in (
                float("nan"),
                float("inf"),
                Decimal("sNaN"),
                "ten",
                "",
                "1,00",
                "0,500",
                True,
                None,
            )
        ),
    ],
    ids=lambda _: "",
)
def test_bad_amounts_are_refused_with_the_cause(amount, words):
    with pytest.raises(InvalidInput, match=words):
        to_cents(amount)


def test_money_is_shown_as_players_say_it():
    assert [show(cents) for cents in (0, 5, 1000, -123_450)] == ["$0", "$0.05", "$10", "-$1,234.50"]


def test_any_amount_survives_being_shown_and_read():
    generator = random.Random(1)
    for _ in range(500):
        cents = generator.randint(1, 10 ** generator.randint(1, 14))
        assert (
            to_cents(show(cents)) == to_cents(to_dollars(cents)) == to_cents(cents / 100) == cents
        )
