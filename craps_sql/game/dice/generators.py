"""Dice as a pure function of generator, seed, trial and position."""

import secrets
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from craps_sql import checks
from craps_sql.errors import InvalidInput, quoted, suggestion
from craps_sql.game.dice.codes import Rolls
from craps_sql.game.dice.model import FAIR, DiceModel


class Dice(Protocol):
    def rolls(self, start: int, count: int) -> Rolls:
        """Up to `count` draws (see `DiceModel`) from position `start`; fewer if they run out."""


class Pcg64:
    """Unbiased dice from NumPy's PCG64 raw stream, which NumPy promises never to change.

    Each roll takes 32 bits. A trial's first pages lie beside those of its neighbours, so that one
    call deals the openings of thousands of trials; the rest of a trial has a stretch to itself.
    """

    PAGE = 256
    SHARED_PAGES = 8
    _STRIDE = 0x9E3779B97F4A7C15F39CC0605CEDC835  # stretches start where PCG64.jumped() would
    _BUCKET = 2**32 // 36

    def __init__(self, seed: int, trial: int = 0, model: DiceModel = FAIR) -> None:
        self._generator = np.random.PCG64(seed)
        self._position = 0
        self.trial, self.model = trial, model

    def rolls(self, start: int, count: int) -> Rolls:
        parts, end = [], start + count
        shared = self.PAGE * self.SHARED_PAGES
        while start < min(end, shared):
            page, offset = divmod(start, self.PAGE)
            parts.append(self._deal(page, self.trial * self.PAGE + offset, self.PAGE - offset))
            start += self.PAGE - offset
        rest = max(end - start, 0)
        parts.append(self._deal(self.SHARED_PAGES + self.trial, start - shared, rest))
        return np.concatenate(parts)[:count]

    def openings(self, trials: int, length: int) -> Rolls:
        """The first `length` rolls or more of this trial and the next ones, a trial to a row."""
        first, count, pages = self.trial * self.PAGE, trials * self.PAGE, []
        for page in range(min(-(-length // self.PAGE), self.SHARED_PAGES)):
            if self.model.is_fair:
                pages.append(self._deal(page, first, count).reshape(trials, -1))
            else:  # these cost more, so no spare ones are dealt
                bits = self._bits(page, first, count).reshape(trials, -1)
                pages.append(self.model.draws(bits[:, : length - page * self.PAGE]))
        return np.hstack(pages) if len(pages) > 1 else pages[0]

    def _bits(self, stretch: int, start: int, count: int) -> NDArray[np.uint32]:
        word, odd = divmod(start, 2)
        words = (odd + count + 1) // 2
        target = stretch * self._STRIDE + word
        self._generator.advance((target - self._position) % 2**128)
        self._position = target + words
        raw = self._generator.random_raw(words).astype("<u8", copy=False)
        return raw.view("<u4")[odd : odd + count]

    def _deal(self, stretch: int, start: int, count: int) -> Rolls:
        bits = self._bits(stretch, start, count)
        if not self.model.is_fair:
            return self.model.draws(bits)
        bits //= self._BUCKET
        rolls = bits.astype(np.uint8)
        # Four of the 2**32 values fall past the last bucket. They are dealt again from far away.
        if count and rolls.max() == 36:
            for index in np.flatnonzero(rolls == 36).tolist():
                rolls[index] = self._deal(stretch + 2**40, start + index, 1)[0]
        return rolls


@dataclass(frozen=True)
class CRand:
    """`rand() % 6 + 1` for each die, from a C library whose state steps by a matrix, mod 2**32."""

    step: NDArray[np.uint32]  # the first element of the state is the newest value
    state: NDArray[np.uint32]
    shift: int
    mask: int

    def rolls(self, start: int, count: int) -> Rolls:
        block = 1024
        outputs = self.step[:1]  # row i gives the value i + 1 steps ahead of a state
        leap = self.step
        while len(outputs) < block:
            outputs, leap = np.vstack([outputs, outputs @ leap]), leap @ leap
        states = [np.linalg.matrix_power(self.step, 2 * start) @ self.state]
        while len(states) * block < 2 * count:
            states.append(leap @ states[-1])
        values = (np.array(states) @ outputs.T).ravel()[: 2 * count]
        faces = ((values >> self.shift) & self.mask) % 6
        rolls: Rolls = (6 * faces[::2] + faces[1::2]).astype(np.uint8)
        return rolls


def _msvc(seed: int) -> CRand:
    step = np.array([[214013, 2531011], [0, 1]], np.uint32)
    return CRand(step, np.array([seed, 1], np.uint32), shift=16, mask=0x7FFF)


def _glibc(seed: int) -> CRand:
    """Each value is the sum of those 3 and 31 before it; the first 310 are thrown away."""
    values = [seed or 1]
    signed = values[0] - 2**32 * (values[0] >= 2**31)
    values += [signed * pow(16807, i, 2**31 - 1) % (2**31 - 1) for i in range(1, 31)]
    values += values[:3]
    step = np.eye(31, k=-1, dtype=np.uint32)
    step[0, [2, 30]] = 1
    state = np.linalg.matrix_power(step, 310) @ np.array(values[:2:-1], np.uint32)
    return CRand(step, state, shift=1, mask=0x7FFFFFFF)


LARGEST_SEED = {"pcg64": 2**63 - 1, "glibc": 2**32 - 1, "msvc": 2**32 - 1}


def seeded(rng: str, seed: int, trial: int = 0, model: DiceModel = FAIR) -> Dice:
    if rng == "pcg64":
        return Pcg64(seed, trial, model)
    return _glibc(seed) if rng == "glibc" else _msvc(seed)


def choose_seed(rng: str, seed: object) -> int:
    """`seed` if the generator takes it. With none, an odd one of at least five digits."""
    if rng not in LARGEST_SEED:
        raise InvalidInput(f"unknown generator {quoted(rng)}; {suggestion(rng, LARGEST_SEED)}")
    if seed is None:
        return (10_000 + secrets.randbelow(2**31 - 10_000)) | 1
    return checks.whole_number(seed, f"a seed for {rng}", LARGEST_SEED[rng], least=0)
