"""Where the dice come from, as a caller gives them: a seed, a list or a file."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

from craps_sql.errors import InvalidInput, quoted
from craps_sql.files.dice.log import read_dice
from craps_sql.game.dice.codes import Recording, encode
from craps_sql.game.dice.generators import choose_seed
from craps_sql.game.dice.model import FAIR, DiceModel
from craps_sql.game.play.setup import DiceSource

DiceLike = Iterable[tuple[int, int] | int] | str | PathLike[str] | Recording


def choose_dice(
    given: DiceLike | None, seed: int | None, rng: str | None, model: DiceModel = FAIR
) -> DiceSource:
    if given is None:
        rng = str(rng or "pcg64").strip().lower()
        seed = choose_seed(rng, seed)
        if rng != "pcg64" and not model.is_fair:
            raise InvalidInput(f"{rng} rolls only fair dice; for weighted ones, leave out --rng")
        return DiceSource(rng, seed, model=model)
    if model != FAIR:
        raise InvalidInput("supplied dice are played as they are, and take no --srr or --weights")
    if seed is not None or rng is not None:
        raise InvalidInput("supplied dice take no seed or generator; give one or the other")
    if isinstance(given, str | PathLike):
        given = read_dice(given)
    elif not isinstance(given, Recording):
        given = Recording(encode(_rolls(given)))
    if not len(given.codes):
        raise InvalidInput("the supplied dice hold no rolls")
    return DiceSource(recording=given)


def _rolls(given: Any) -> Iterable[object]:
    if hasattr(given, "to_numpy"):  # a pandas table would yield the names of its columns
        given = given.to_numpy(object).reshape(-1 if given.shape[1:] == (1,) else given.shape)
    if not isinstance(given, Iterable):
        raise InvalidInput(f"dice are a file or a list of rolls, not {quoted(given)}")
    return given
