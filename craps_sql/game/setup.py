"""All that a simulation starts from, checked before anything is stored."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

from craps_sql import limits
from craps_sql.errors import InvalidInput, quoted, suggestion
from craps_sql.game import dice, dicefile
from craps_sql.game.layout import layout_for
from craps_sql.game.money import Amount
from craps_sql.game.players import (
    Entrant,
    PlayersLike,
    PlayerSpec,
    as_entrants,
    check_entrant,
    sit_down,
)
from craps_sql.game.rules import Rules, RulesLike, load_rules

DEFAULT_ROUNDS = 100
DEFAULT_PLAYERS = (Entrant("Mary"), Entrant("Don"), Entrant("Charlie", strategy="dont-pass"))

DiceLike = Iterable[tuple[int, int] | int] | str | PathLike[str] | dice.Recording


@dataclass(frozen=True)
class DiceSource:
    """A generator and its seed, or a recording."""

    rng: str | None = None
    seed: int | None = None
    trial: int = 0
    recording: dice.Recording | None = None

    @property
    def has_faces(self) -> bool:
        return self.recording is None or self.recording.has_faces


@dataclass(frozen=True)
class Setup:
    rules: Rules
    dice: DiceSource
    name: str | None = None
    players: Sequence[PlayerSpec] = ()
    shooter: int = 0
    rounds: int | None = None
    rolls: int | None = None


def prepare_run(
    players: PlayersLike | None = None,
    *,
    rounds: int | None = None,
    seed: int | None = None,
    rng: str | None = None,
    rules: RulesLike | None = None,
    shooter: str | None = None,
    dice: DiceLike | None = None,
    dice_format: str | None = None,
    name: str | None = None,
    stop_loss: Amount | None = None,
    win_goal: Amount | None = None,
    source: Setup | None = None,
) -> Setup:
    """Checks a run's options. A player is an `Entrant`, a dict, or text as `--player` takes it."""
    if source is not None and any(each is not None for each in (dice, seed, rng)):
        raise InvalidInput("the dice of another simulation take no seed, generator or file")
    if dice_format is not None:
        if not isinstance(dice, str | PathLike):
            raise InvalidInput("a dice format goes with a file of dice")
        dice = dicefile.read_dice(dice, dice_format)
    base = source or Setup(load_rules("simplified"), choose_dice(dice, seed, rng))
    rolls = None
    if rounds is not None:
        rounds = limits.whole_number(rounds, "rounds", limits.ROUNDS)
    elif source is not None:
        rolls = source.rolls
    elif base.dice.recording is not None:
        rolls = len(base.dice.recording.codes)
    else:
        rounds = DEFAULT_ROUNDS
    in_force = base.rules if rules is None else load_rules(rules)
    specs = _seat_players(players, in_force, base.dice.has_faces, stop_loss, win_goal)
    first_shooter = 0 if shooter is None else seat_of(shooter, [spec.name for spec in specs])
    return Setup(in_force, base.dice, label(name), specs, first_shooter, rounds, rolls)


def label(name: str | None) -> str | None:
    return None if name is None else limits.name(name, "a simulation's name")


def choose_dice(given: DiceLike | None, seed: int | None, rng: str | None) -> DiceSource:
    if given is None:
        rng = str(rng or "pcg64").strip().lower()
        return DiceSource(rng, dice.choose_seed(rng, seed))
    if seed is not None or rng is not None:
        raise InvalidInput("supplied dice take no seed or generator; give one or the other")
    if isinstance(given, str | PathLike):
        given = dicefile.read_dice(given)
    elif not isinstance(given, dice.Recording):
        given = dice.Recording(dice.encode(_rolls(given)))
    if not len(given.codes):
        raise InvalidInput("the supplied dice hold no rolls")
    return DiceSource(recording=given)


def _rolls(given: Any) -> Iterable[object]:
    if hasattr(given, "to_numpy"):  # a pandas table would yield the names of its columns
        given = given.to_numpy(object).reshape(-1 if given.shape[1:] == (1,) else given.shape)
    if not isinstance(given, Iterable):
        raise InvalidInput(f"dice are a file or a list of rolls, not {quoted(given)}")
    return given


def check_names(names: Sequence[str]) -> None:
    if len(names) > limits.PLAYERS:
        raise InvalidInput(f"a table seats at most {limits.PLAYERS} players")
    folded = [name.casefold() for name in names]
    for seat, name in enumerate(names):
        if folded.index(folded[seat]) < seat:
            raise InvalidInput(f"there is already a player named {quoted(name)}")


def seat_of(name: str, names: Sequence[str]) -> int:
    folded = [other.casefold() for other in names]
    if (wanted := str(name).strip().casefold()) not in folded:
        raise InvalidInput(
            f"there is no player named {quoted(name)}; {suggestion(str(name), names)}"
        )
    return folded.index(wanted)


def _seat_players(
    entrants: PlayersLike | None,
    rules: Rules,
    has_faces: bool,
    stop_loss: Amount | None,
    win_goal: Amount | None,
) -> list[PlayerSpec]:
    """The players, once it is known that each one's strategy can be played at this table.

    The stop rules are for those who have none of their own.
    """
    nobody = entrants is None or (isinstance(entrants, list | tuple) and not entrants)
    given = as_entrants(DEFAULT_PLAYERS if nobody else entrants)
    check_names([limits.name(each.name, "a player's name") for each in given])
    specs = []
    for each in given:
        floor = stop_loss if each.stop_loss is None else each.stop_loss
        goal = win_goal if each.win_goal is None else each.win_goal
        specs.append(check_entrant(each._replace(stop_loss=floor, win_goal=goal)))
    for spec in specs:
        sit_down(spec, 0, layout_for(rules, has_faces))
    return specs
