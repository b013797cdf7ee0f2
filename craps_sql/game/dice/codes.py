"""A roll is one byte: 0 to 35 for the faces (6 * (die1 - 1) + die2 - 1), and 36 to 46 for a total
of 2 to 12 whose faces were not written down.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from craps_sql import checks

Rolls = NDArray[np.uint8]

WITH_FACES = 36
FACES = [(die1, die2) for die1 in range(1, 7) for die2 in range(1, 7)]
TOTALS = [die1 + die2 for die1, die2 in FACES] + list(range(2, 13))
WAYS = Counter(TOTALS[:WITH_FACES])  # to roll each total, from 2 to 12


def code_of_faces(die1: int, die2: int) -> int:
    return 6 * (die1 - 1) + die2 - 1


def code_of_total(total: int) -> int:
    return WITH_FACES + total - 2


def encode(rolls: Iterable[object]) -> Rolls:
    """Rolls given as pairs of faces, or as totals."""
    codes = []
    for number, roll in enumerate(rolls, 1):
        if isinstance(roll, tuple | list | np.ndarray) and len(roll) == 2:
            die1, die2 = (checks.whole_number(die, f"a die of roll {number}", 6) for die in roll)
            codes.append(code_of_faces(die1, die2))
        else:
            total = checks.whole_number(roll, f"the total of roll {number}", 12, least=2)
            codes.append(code_of_total(total))
    return np.array(codes, np.uint8)


@dataclass(frozen=True)
class Labels:
    """A column of a log, such as its shooters: `names[of_roll[i]]` stands beside roll `i`."""

    names: tuple[str, ...]  # in the order that they first appear
    of_roll: NDArray[np.int32]
    skipped: tuple[int, ...]  # for each name, the throws that did not count


@dataclass(frozen=True)
class Recording:
    """Rolls that someone wrote down."""

    codes: Rolls
    skipped: int = 0  # throws that did not count
    shooters: Labels | None = None
    sessions: Labels | None = None
    groups: Labels | None = None  # the column that the reader was asked to group by

    @property
    def has_faces(self) -> bool:
        return bool(self.codes.max(initial=0) < WITH_FACES)
