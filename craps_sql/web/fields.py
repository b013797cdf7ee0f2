"""What is typed into a field."""

from craps_sql.errors import InvalidInput, quoted
from craps_sql.game.house.money import to_number


def whole_number(written: str, what: str) -> int:
    number = to_number(written[:40])
    if not number.is_finite() or number != int(number):
        raise InvalidInput(f"{what} must be a whole number, not {quoted(written)}")
    return int(number)
