"""Dice logs, as the reader gives them."""

import numpy as np

from craps_sql.game.dice.codes import Labels, Recording, encode


def labels(values):
    if values is None:
        return None
    names = tuple(dict.fromkeys(values))
    return Labels(names, np.array([*map(names.index, values)], np.int32), (0,) * len(names))


def log(rolls, shooters=None, sessions=None, skipped=0):
    return Recording(encode(rolls), skipped, labels(shooters), labels(sessions))
