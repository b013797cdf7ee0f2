"""Mangled files give a result or a clear error, and nothing else.

CRAPS_SQL_FUZZ_CASES sets how many each reader gets.
"""

import os
import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from craps_sql import CrapsError, read_scenario, run_simulation, strategies, verify

CASES = int(os.environ.get("CRAPS_SQL_FUZZ_CASES", "150"))
RULES = """name = "Downtown"
base = "casino"
bar = 2
odds = { 4 = 3, 5 = "4x" }
table_min = 5
table_max = "$2,000"
rounding = "dollar"
vig = "on win"
vig_percent = 5
[working]
hard = true
[pays]
field = { 12 = "3:1" }
fire = { 3 = 6, 6 = "299 to 1" }
two = "30 for 1"
"""
SCENARIO = """name = "Friday"
rules = { base = "casino", odds = 2 }
seed = 5
rng = "msvc"
shooter = "Ann"
stop_loss = 100
[[player]]
name = "Ann"
bankroll = "$1,000"
strategy = "martingale@field"
unit = 5
win_goal = 50.5
"""
DICE = ["Friday\ndie1,die2,total\n3,4,7\n6,6,12\n,,8\n", "7\n11\n# again\n4\n", "3-4\n5 2\n1;1\n"]
SCRAPS = [
    *("0", "-1", "1", "7", "12", "0.001", "1e308", "nan", "inf", "9" * 30, "9" * 1500, "true", "n"),
    *(
        '""',
        '"max"',
        '"everything"',
        '"main bet"',
        '"points"',
        '"place point"',
        '"\\u0000"',
        '"\\n"',
    ),
    *("[]", "{}", "[[]]", "[1, 2]", '["a"]', "{ a = 1 }", "2027-01-01", "10:00:00", "[[rule]]"),
    *("(", ")", "'", '"', ",", ";", "=", "**", "/ 0", " if ", " not ", "@", "$", "#", "\n", "\r"),
    *(
        "\x00",
        "\ufeff",
        "\u0663",
        "\u00b2",
        "\u2019",
        "hits(",
        "stake('come')",
        "for",
        "set",
        "point",
    ),
    *(
        "press",
        "regress",
        "call_on",
        "to_win",
        "multiple",
        "working",
        "dice",
        "crapless",
        "simplified",
    ),
]


def mangle(text, generator):
    words = re.findall(r'"[^"\n]*"|\w+|.|\n' if generator.random() < 0.5 else r"\w+|.|\n", text)
    for _ in range(generator.randint(1, 3)):
        solid = [at for at, word in enumerate(words) if word[:1].isalnum() or len(word) > 1] or [0]
        at = (
            generator.choice(solid) if generator.random() < 0.8 else generator.randrange(len(words))
        )
        scrap = generator.choice(SCRAPS)
        words[at] = generator.choice([scrap, scrap, "", words[at] + scrap, generator.choice(words)])
    return "".join(words)


READERS = {
    "strategy": (
        list(strategies().values()),
        lambda: {"players": ["A:500:file.txt"], "rules": "casino"},
    ),
    "rules": ([RULES], lambda: {"players": ["A:500:iron-cross"], "rules": "file.txt"}),
    "scenario": ([SCENARIO], lambda: read_scenario("file.txt")),
    "dice": (DICE, lambda: {"dice": "file.txt"}),
}


@pytest.mark.parametrize("reader", READERS)
def test_only_clear_errors_come_out(memory, reader):
    samples, options = READERS[reader]
    generator, played = random.Random(reader), 0
    for _ in range(CASES):
        Path("file.txt").write_bytes(mangle(generator.choice(samples), generator).encode())
        result = None
        with suppress(CrapsError):
            result = run_simulation(memory, **{**options(), "rounds": 4})
        if result:
            assert verify(memory)
            played += 1
        memory.rollback()
    assert 0 < played < CASES
