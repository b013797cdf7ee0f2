"""The limits on size and nesting. `docs/limits.md` states them for users."""

from unicodedata import category

from craps_sql.errors import InvalidInput, quoted

PLAYERS = 100
NAME_LENGTH = 100
BANKROLL_CENTS = 10**14
BET_CENTS = 10**11
RATIO_TERM = 100_000  # times BET_CENTS, still far inside a 64-bit integer
ODDS_MULTIPLE = 1_000
ROUNDS = 10**9

TOML_BYTES = 100_000
TOML_LINE_LENGTH = 2_000
DICE_FILE_BYTES = 200_000_000

STRATEGY_RULES = 500
STRATEGY_RULES_WRITTEN_OUT = 1_000
STRATEGY_MEMORY = 32
EXPRESSION_LENGTH = 500
EXPRESSION_DEPTH = 50
ACTIONS_PER_ROLL = 1_000

STRATEGIES_COMPARED = 32
TRIALS = 10**9
TRIAL_ROLLS = 1_000_000
WORKERS = 256
EXACT_STATES = 6_000_000
EXACT_POSITIONS = 1_000_000
EXACT_MOVES = 5_000_000_000


def whole_number(value: object, what: str, most: int, least: int = 1) -> int:
    """`value`, if it is a whole number from `least` to `most`."""
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        text = "the text " if isinstance(value, str) else ""
        raise InvalidInput(f"{what} must be a whole number, not {text}{quoted(value)}")
    number: int = value.__index__()
    if not least <= number <= most:
        shown = f", not {number:,}" if number.bit_length() < 128 else ""
        raise InvalidInput(f"{what} must be from {least:,} to {most:,}{shown}")
    return number


def name(value: object, what: str) -> str:
    """`value` without surrounding space, if it is a short line of text that is safe to print."""
    text = value.strip() if isinstance(value, str) else ""
    if not 0 < len(text) <= NAME_LENGTH or any(map(_is_control, text)):
        raise InvalidInput(
            f"{what} must be 1 to {NAME_LENGTH} printable characters, not {quoted(value)}"
        )
    return text


def _is_control(character: str) -> bool:
    return category(character) in ("Cc", "Cs", "Zl", "Zp")
