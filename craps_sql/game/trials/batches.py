"""The batches in which trials are played."""

import threading
from dataclasses import dataclass, field
from typing import NamedTuple
from uuid import uuid4

import numpy as np

from craps_sql.game.dice.codes import Rolls
from craps_sql.game.dice.generators import Pcg64
from craps_sql.game.engine.ledger import Records
from craps_sql.game.play.stop_rules import likely_rolls
from craps_sql.game.strategy.notes import Notes, forget_refusals
from craps_sql.game.trials.lone_table import LoneTable
from craps_sql.game.trials.question import Question
from craps_sql.game.trials.sampling import TRIAL, play_trials

CHART_POSITIONS = 30_000
_PAGES_AT_ONCE = 2048  # of dice: few enough to stay in the processor's cache
_worker = threading.local()


@dataclass(frozen=True)
class Sample:
    """A question, and the dice on which it is tried."""

    question: Question
    seed: int
    compiled: bool
    key: str = field(default_factory=lambda: uuid4().hex)  # tells a worker that it is the same one


class Batch(NamedTuple):
    """Trials from `first` on, as a row of `TRIAL` records for each strategy."""

    first: int
    results: Records
    notes: list[Notes]


def play_batch(sample: Sample, first: int, count: int) -> Batch:
    """The unit of work, here or on a cluster. A thread keeps its charts for the next batch."""
    question = sample.question
    key, tables = _worker.__dict__.pop("ready", (None, []))  # gone if this batch fails
    if key != sample.key:
        tables = []
        for each in question.entrants:
            positions = CHART_POSITIONS * (sample.compiled and not callable(each.strategy))
            tables.append(LoneTable(question.rules, each, play_trials, positions))
    results = np.empty((len(tables), count), TRIAL)
    pages = min(likely_rolls(question.stops) // Pcg64.PAGE + 1, Pcg64.SHARED_PAGES)
    at_once = _PAGES_AT_ONCE // pages
    for at in range(0, count, at_once):
        dice = Pcg64(sample.seed, first + at)
        openings = dice.openings(min(at_once, count - at), pages)
        for lone, rows in zip(tables, results, strict=True):
            _play(lone, dice, first + at, openings, rows[at:])
    _worker.ready = sample.key, tables
    notes = [lone.notes() for lone in tables]
    for lone, its_notes in zip(tables, notes, strict=True):
        forget_refusals(lone.plan, its_notes)
    return Batch(first, results, notes)


def _play(lone: LoneTable, dice: Pcg64, first: int, openings: Rolls, results: Records) -> None:
    done = 0
    while done < len(openings):
        rolls = openings[done:]
        if so_far := int(lone.table.rolls):  # the trial has outlasted its dice
            dice.trial = first + done
            rolls = dice.rolls(so_far, so_far)[np.newaxis]
        done += lone.run(rolls, results[done:])
        if lone.seat.fault:
            lone.check_fault(f"trial {first + done:,}, after {lone.table.rolls:,} rolls")
