"""Sampled and exact comparisons."""

import json
from pathlib import Path

import craps_sql as craps
from benchmarks import peer
from benchmarks.measuring import (
    afresh,
    at_least,
    at_most,
    best,
    craps_sql,
    one_core,
    seconds,
    time_ratio,
)

AMPLE = 1_000_000
SYSTEMS = Path(__file__).with_name("systems")
COVER = SYSTEMS / "cover.toml"


def _rate(strategy, bankroll=AMPLE, workers=1, lasting=10, rolls=200):
    """Rolls a second of a whole process, with enough trials to last about that many seconds."""
    command = f"compare {strategy} --bankroll {bankroll} --rolls {rolls}"
    command += f" --workers {workers} --seed 1 --json"
    trials = 4 * 10**7 // rolls
    while (done := afresh(f"{command} --trials {trials}")).seconds < 0.8 * lasting:
        trials = int(trials * lasting / max(done.seconds - 0.8, 0.2))
    return json.loads(done.output)["strategies"][0]["rolls"] / done.seconds


def _against(measure, ours, theirs, target):
    rates = " against ".join(f"{r / 1e6:.3g} M" if r > 1e6 else f"{r:,.0f}" for r in (ours, theirs))
    return at_least(measure, f"{rates} rolls/s", ours / theirs, target)


def trials():
    """Trials of 200 rolls, on one worker"""
    rates = {name: _rate(name) for name in peer.STRATEGIES}
    for name, ours in rates.items():
        target = 1000 if name == "pass" else 1200
        yield _against(
            f"`{name}`, against crapssim", ours, peer.rolls_a_second(name, AMPLE), target
        )
    for name in list(peer.STRATEGIES)[1:]:
        yield _against(
            f"`{name}` with $300, against crapssim",
            _rate(name, 300),
            peer.rolls_a_second(name, 300),
            1200,
        )
    _with_side_bets()
    for measure, options in (
        ("`pass`", {"strategy": "pass"}),
        ("`three-point-molly` with $300", {"strategy": "three-point-molly", "bankroll": 300}),
        ("`pass`, 2,000 rolls a trial", {"strategy": "pass", "rolls": 2000}),
        ("the 30 rules", {"strategy": COVER}),
        ("the same with side bets", {"strategy": "side.toml"}),
    ):
        two, one = (_rate(**options, workers=workers, lasting=20 / workers) for workers in (2, 1))
        yield _against(f"Two workers against one: {measure}", two, one, 1.7)
    with one_core():  # or one worker has the next core store its rows
        one = _rate("pass")
    yield _against("Two workers against one core: `pass`", _rate("pass", workers=2), one, 1.7)

    def pass_line(turn):
        turn.bet("pass line", 10)

    with craps.connect("craps.db") as db:
        took = seconds(craps.compare, db, pass_line, trials=4000, bankroll=AMPLE)
    yield _against(
        "A Python function, against crapssim",
        4000 * 200 / took,
        peer.rolls_a_second("pass", AMPLE),
        1,
    )
    four = afresh(f"compare {' '.join(peer.STRATEGIES)} --trials 1000000")
    yield at_most(
        "Memory for 1,000,000 trials of four",
        f"in {four.seconds:.3g} s",
        four.megabytes,
        500,
        " MB",
    )


def _with_side_bets():
    side_bets = '[[rule]]\nbet = ["fire", "small", "tall", "all"]'
    Path("side.toml").write_text(COVER.read_text() + side_bets)
    return Path("side.toml")


def systems():
    """Trials on one core, against crapssim's `pass-odds`"""
    across, share = SYSTEMS / "across-with-side-bets.toml", SYSTEMS / "share-of-bankroll.toml"
    with one_core():
        theirs = max(peer.rolls_a_second("pass-odds", AMPLE) for _ in range(2))
        for system, target in (across, 460), (share, 1000):
            yield _against(f"`{system.stem}`", _rate(system), theirs, target)
            yield _against("The same with $300", _rate(system, 300), theirs, target)
        yield _against("30 rules with side bets", _rate(_with_side_bets()), theirs, 460)
        rough = sorted((_rate(name, lasting=1.5), name) for name in craps.strategies())
        for _, name in rough[:3]:
            yield _against(f"A slowest built-in: `{name}`", _rate(name), theirs, 460)
        for system in sorted((SYSTEMS / "players").glob("*.toml")):
            yield _against(f"`{system.stem}`", _rate(system, lasting=8), theirs, 460)


def weighted():
    """Weighted dice against fair ones, on one core"""
    Path("setter.toml").write_text("srr = 7\n[come_out]\nsrr = 5")
    with one_core():
        for name in "pass", "three-point-molly":
            fair = _rate(name, lasting=5)
            for dice in "--srr 6.3", "--weights setter.toml":
                yield _against(f"`{name} {dice}`", _rate(f"{name} {dice}", lasting=5), fair, 0.7)


def exact():
    """Exact answers for $300, a $10 unit and 200 rolls"""
    for name in "pass", "pass-odds", "iron-cross", "martingale", "three-point-molly":
        solved = best(craps_sql, f"compare {name} --exact").seconds
        sampled = best(afresh, f"compare {name} --trials 2000000").seconds
        yield time_ratio(f"`{name}`, against 2,000,000 trials on all cores", solved, sampled, 1)
    for name in SYSTEMS / "across-with-side-bets.toml", "collect-and-press":
        took = best(lambda each: craps_sql(f"compare {each} --exact", status=1), name).seconds
        yield at_most(f"Refusing `{Path(name).stem}`, and giving its mean", "", took, 2, " s")
