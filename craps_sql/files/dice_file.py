"""Reading rolls that someone wrote down. What could be read in two ways is refused."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice, takewhile
from operator import itemgetter
from os import PathLike
from typing import NamedTuple

import numpy as np

from craps_sql.checks import choice
from craps_sql.errors import InvalidInput, located, quoted
from craps_sql.files import dice_rows
from craps_sql.files.dice_rows import Header, cells_of, faces_code, holds_nothing, total_code, whole
from craps_sql.files.paths import read_bytes
from craps_sql.game.dice.codes import WITH_FACES, Recording

_OPENING_LINES = 100  # in which the header must come
_NAME_THE_COLUMNS = "name the columns in a header: die1 and die2, or total"
_PAIR = re.compile(r"([1-6])([1-6])(\.0+)?")
_IN_A_LIST = re.compile(r'[^\s,;"]+')
_COLUMN_NAME = re.compile(r"\D+[12]?")
_DATE = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}")
_IN_PLACE_OF_A_NUMBER = re.compile(
    r"\W*(nan|inf|null|none|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\W*",
    re.IGNORECASE,
)


class _Line(NamedTuple):
    number: int
    text: str


def read_dice(file: str | PathLike[str], dice_format: str | None = None) -> Recording:
    """The rolls in `file`, or on standard input for `-`.

    `dice_format` is `totals` or `pairs`, for a file with any number of rolls to a line.
    """
    if dice_format is not None:
        dice_format = choice(dice_format, "the dice format", ("totals", "pairs"))
    with located("standard input" if file == "-" else file):
        try:
            codes = _read(read_bytes(file), dice_format)
        except UnicodeDecodeError:
            raise InvalidInput("this is not UTF-8 text; save the file as CSV UTF-8") from None
        if not codes:
            raise InvalidInput("there are no rolls; write two faces or one total on each line")
    return Recording(np.frombuffer(codes, np.uint8))


def _lines(data: bytes) -> Iterator[str]:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8-sig")


def _read(data: bytes, dice_format: str | None) -> bytearray:
    opening = list(islice(_written(_lines(data)), _OPENING_LINES))
    if header := _header(opening, dice_format):
        return dice_rows.read_table(_lines(data), header)
    titles = list(takewhile(lambda line: _has_words(line.text), opening))
    rows = opening[len(titles) :]
    if not rows:
        if not titles:
            return bytearray()
        number, text = titles[0]
        raise InvalidInput(f"line {number}: {quoted(text)} is not a roll; {_NAME_THE_COLUMNS}")
    if dice_format is None:
        return _one_to_a_line(data, titles, rows)
    _check_titles(titles, dice=1)
    code = lru_cache(dice_rows.REMEMBERED)(total_code if dice_format == "totals" else _pair_code)

    def listed(line: str) -> bytes:
        return bytes(
            map(code, map(itemgetter(0), _IN_A_LIST.finditer(dice_rows.uncommented(line))))
        )

    return _line_by_line(data, rows[0].number, listed)


def _written(lines: Iterable[str]) -> Iterator[_Line]:
    """The lines that say something, cut to a length that is cheap to look at."""
    for number, line in enumerate(lines, 1):
        # A first column may be named "#", and "sep=;" is a note to Excel.
        is_header = line.startswith(("#,", "#;", "#\t")) and Header.find(number, line)
        if is_header or not (holds_nothing(line) or re.match(r'(?i)"?sep=', line)):
            yield _Line(number, line[: dice_rows.LONGEST_ROW])


def _header(opening: list[_Line], dice_format: str | None) -> Header | None:
    """The last line above the rolls that names a column of dice."""
    header = None
    for number, text in opening:
        if _is_a_roll(text) or (header and header.reads(text)):
            break
        header = Header.find(number, text) or header
    if header is None or (dice_format and (header.separator == " " or len(header.names) == 1)):
        return None
    below = [text for number, text in opening if number > header.line_no]
    with located(f"line {header.line_no}"):
        if header.separator == " ":  # these words may be only a title, such as "Running total"
            if not any(len(cells_of(text)) == len(header.names) for text in below):
                return None
            if "total" in header.names and all(map(_is_a_roll, below)):
                raise InvalidInput(
                    "this may be a header, or a title above faces; "
                    "put commas between the columns, or # in front of a title"
                )
        header.check()
        if dice_format and (dice_format == "pairs" or "total" not in header.names):
            raise InvalidInput("the header says what the columns hold; leave out --dice-format")
    for number, text in opening:
        if number < header.line_no and not _has_words(text) and header.reads(text):
            raise InvalidInput(f"line {number}: {quoted(text)} is above the header; move it below")
    return header


def _is_a_roll(line: str) -> bool:
    with suppress(InvalidInput):
        _lone_code(line)
        return True
    return False


def _has_words(line: str) -> bool:
    """Whether `line` has the makings of a title: a date or letters, but not the E of 3E+00."""
    text = dice_rows.uncommented(line)
    return bool(_DATE.search(text) or re.search(r"[^\W\d]", re.sub(r"\d[eE][-+]?\d", "", text)))


def _check_titles(titles: list[_Line], dice: int) -> None:
    """With no header to mark where the rolls start, a mistyped first roll can pass for a title."""
    for number, text in titles:
        if _resembles_a_roll(dice_rows.uncommented(text).strip(), dice):
            raise InvalidInput(
                f"line {number}: {quoted(text)} may be a title or a mistyped roll; "
                "put # in front of a title, or correct the roll"
            )


def _resembles_a_roll(text: str, dice: int) -> bool:
    """True of "3,r", "7x", "n/a" and "about 7", where a roll is written as `dice` numbers."""
    numbers, words = re.findall(r"\d+", text), re.findall(r"[^\W\d]+", text)
    if any(len(number) == 4 for number in numbers):  # a year: a title, unless a roll comes first
        return bool(re.match(r'"?\d\d?("?\s*[,;\t]| +\d\b)', text))
    if text.lstrip('"').startswith(("#", *"0123456789")) or _IN_PLACE_OF_A_NUMBER.fullmatch(text):
        return True
    if text.isascii() and all(len(word) < 3 for word in words):
        return True
    has_a_die = any(map(whole, re.split(r"\s?[,;\t]\s?", text.replace('"', ""))))
    return has_a_die or (len(numbers) >= dice and len(words) <= 2)


def _one_to_a_line(data: bytes, titles: list[_Line], rows: list[_Line]) -> bytearray:
    """Rolls with no header: all of them two faces, or all of them a total."""
    first = rows[0]
    dice = len(cells_of(first.text))
    if dice == 2:
        _check_two_columns(titles, rows)
    _check_titles(titles, dice)

    def like_the_first(line: str) -> bytes:
        code = _lone_code(line)
        if (code < WITH_FACES) != (dice == 2):
            raise InvalidInput(
                f"{quoted(line)} is not written like {quoted(first.text)} on line {first.number}; "
                "correct one, or mix faces and totals under the header die1,die2,total"
            )
        return bytes([code])

    codes = _line_by_line(data, first.number, like_the_first)
    if dice == 1 and len(codes) > 1 and np.max(codes) <= total_code("6"):
        raise InvalidInput(
            f"line {first.number}: from {quoted(first.text)} on, no number is above 6, so they may "
            "be single dice; put two on each line, or add --dice-format totals if they are totals"
        )
    return codes


def _check_two_columns(titles: list[_Line], rows: list[_Line]) -> None:
    """Refuses two columns that show signs of being something other than two dice."""
    for number, text in titles[-1:]:
        names = cells_of(text) if re.search(r"\w.*[,;\t].*\w", text[:200]) else []
        if len(names) == 2 and all(map(_COLUMN_NAME.fullmatch, names)):
            raise InvalidInput(
                f"line {number}: {quoted(text)} names no column of dice; "
                "name them die1 and die2, or total, or put # in front of a title"
            )
    start = [[whole(cell) for cell in cells_of(text)] for _, text in rows[:7]]
    if len(start) > 2 and all(row[:1] == [n] and row[1:] != [1] for n, row in enumerate(start, 1)):
        raise InvalidInput(
            f"line {rows[0].number}: the first column counts 1, 2, 3, so it may number the rolls; "
            f"{_NAME_THE_COLUMNS}"
        )


def _lone_code(line: str) -> int:
    """The roll on a line of its own."""
    match cells_of(line):
        case [pair] if _PAIR.fullmatch(pair) and whole(pair) not in (11, 12):
            advice = "if that is two faces, add --dice-format pairs"
            raise InvalidInput(f"a total cannot be {quoted(pair)}; {advice}")
        case [total] if whole(total) == 1:
            raise InvalidInput("a total cannot be '1'; if that is one die, put two on each line")
        case [total]:
            return total_code(total)
        case [_, zero] if whole(zero) == 0 and re.search(r"\d,0", line):
            advice = "correct it, or if that is a decimal comma, write whole numbers"
            raise InvalidInput(f"{quoted(line)} has a 0 for a die; {advice}")
        case [_, _] as pairs if all(map(_PAIR.fullmatch, pairs)):
            advice = "for many rolls to a line, add --dice-format totals or pairs"
            raise InvalidInput(f"{quoted(line)} is not two faces; {advice}")
        case [die1, die2]:
            return faces_code(die1, die2)
    raise InvalidInput(
        f"{quoted(line)} is neither two faces nor a total; {_NAME_THE_COLUMNS}; "
        "or, for many rolls to a line, add --dice-format totals or pairs"
    )


def _pair_code(cell: str) -> int:
    if not (pair := _PAIR.fullmatch(cell)):
        raise InvalidInput(f"{quoted(cell)} is not a pair; write two digits from 1 to 6, as in 34")
    return faces_code(pair[1], pair[2])


def _line_by_line(data: bytes, start: int, read_line: Callable[[str], bytes]) -> bytearray:
    @lru_cache(dice_rows.REMEMBERED)
    def rolls_on(line: str) -> bytes:
        return b"" if holds_nothing(line) else read_line(line)

    codes = bytearray()
    for number, line in enumerate(islice(_lines(data), start - 1, None), start):
        try:
            codes += rolls_on(line)
        except InvalidInput as error:
            raise InvalidInput(f"line {number}: {error}") from None
    return codes
