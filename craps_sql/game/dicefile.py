"""Reading rolls that someone wrote down."""

from os import PathLike

from craps_sql.game.dice import Recording


def read_dice(file: str | PathLike[str], dice_format: str | None = None) -> Recording:
    raise NotImplementedError
