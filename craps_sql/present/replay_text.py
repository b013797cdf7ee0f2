"""A replay in words, or as JSON, a round at a time; and what `verify` found."""

from collections.abc import Iterable, Iterator

from craps_sql.analysis.history.replay import BetEvent, Rolled, RoundStory
from craps_sql.analysis.history.verification import Verification
from craps_sql.errors import plural
from craps_sql.models import Simulation
from craps_sql.present import json_text, text
from craps_sql.present.text import dollars
from craps_sql.store.values.stored_rules import layout_of
from craps_sql.store.values.stored_weights import model_of

_SENTENCES = {
    "bet": "{player} bets {amount} on {bet}",
    "changed": "{player} now has {amount} on {bet}",
    "taken down": "{player} takes down {amount} from {bet}",
    "handed back": "{player} gets back {amount} from {bet}",
    "win": "  {player} wins {net} on {bet}",
    "lose": "  {player} loses {net} on {bet}",
    "push": "  {player} pushes on {bet}",
    "returned": "  {player} gets back {amount} of {bet}, which were off",
    "stays up": "  {player}'s {amount} on {bet} stays up",
    "travels": "  {player}'s {amount} travels to {bet}",
    "off": "  {player}'s {amount} on {bet} is off",
}


def as_text(simulation: Simulation, stories: Iterable[RoundStory], why: bool) -> Iterator[str]:
    yield f"Simulation {simulation.simulation_id}"
    yield from origin_of(simulation)
    for story in stories:
        yield from ("", f"Round {story.round_no}")
        for event in story.events:
            yield "  " + sentence_of(event, why)
        yield "  " + ending_of(story)
        yield "  Bankrolls: " + ", ".join(
            f"{each.name} {dollars(each.bankroll)}"
            + (f" (and {dollars(each.on_table)} on the table)" if each.on_table else "")
            for each in story.players
        )


def sentence_of(event: Rolled | BetEvent, why: bool = False) -> str:
    """What a roll did to a bet is indented, and what a player did is not."""
    return _roll(event) if isinstance(event, Rolled) else _bet(event, why)


def origin_of(simulation: Simulation) -> list[str]:
    rules, dice = layout_of(simulation).rules.describe(), model_of(simulation).description
    return text.origin(rules, simulation.rng, simulation.seed, dice)


def ending_of(story: RoundStory) -> str:
    if story.outcome:
        return f"The pass line {story.outcome}s." + " The session ends." * story.ends_session
    if story.ends_session:
        return "The session ends with the point on, so this round is no game."
    return "The round is still open."


def _roll(roll: Rolled) -> str:
    faces = f"{roll.die1} + {roll.die2} = " if roll.die1 else ""
    call = f"the point is {roll.total}" if roll.call == "point set" else roll.call
    return f"{roll.shooter} rolls {faces}{roll.total}" + (f": {call}" if call else "")


def _bet(event: BetEvent, why: bool) -> str:
    net = dollars(abs(event.net)) if event.net is not None else ""
    sentence = _SENTENCES[event.event]
    if event.event == "win" and event.net is not None and event.net < 0:
        sentence = "  {player} wins on {bet}, but is {net} down after the vig"
    said = sentence.format(
        player=event.player, bet=event.bet, amount=dollars(event.amount), net=net
    )
    if event.event in ("bet", "changed", "stays up"):
        said += f", paying {dollars(event.vig)} vig" if event.vig else ""
        said += f", {event.status}" if event.status else ""
    return said + f" (rule {event.rule})" * (why and event.rule is not None)


def as_json(simulation: Simulation, stories: Iterable[RoundStory]) -> Iterator[str]:
    """One document, written a line at a time."""
    head = {
        "simulation_id": simulation.simulation_id,
        "seed": simulation.seed,
        "rules": simulation.rules_name,
    }
    yield json_text.to_json(head).removesuffix("}") + ', "rounds": ['
    for number, story in enumerate(stories):
        yield ("," if number else " ") + json_text.to_json(story)
    yield "]}"


def verification_line(result: Verification) -> str:
    dice = "supplied dice" if result.seed is None else f"seed {result.seed}"
    dice += f", {result.dice}" if result.dice else ""
    which = f"Simulation {result.simulation_id} ({result.rules} rules, {dice})"
    if not result.ok:
        return f"{which} differs at {result.problem}"
    counts = map(plural, (result.rounds, result.rolls, result.bets), ("round", "roll", "bet"))
    return f"{which} verifies: {', '.join(counts)} and every bankroll."
