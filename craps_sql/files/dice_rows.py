"""The rows of a file of dice: their cells, the roll that they hold, and tables with a header."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from operator import itemgetter

from craps_sql.errors import InvalidInput, quoted
from craps_sql.game.dice.codes import TOTALS, code_of_faces, code_of_total

LONGEST_ROW = 100_000  # characters; splitting a longer one would take many times its size
REMEMBERED = 4096  # spellings of a roll. A file has few, so each is worked out only once.

_NAMES = ("die1", "die2", "total")
_NUMBER = re.compile(r"\d{1,20}([.,]\d{0,30})?(e[-+]?\d\d?)?", re.IGNORECASE)
_SPREADSHEET_ERROR = re.compile(r"#(N/A|NAME\?|(DIV/0|NULL|NUM|REF|SPILL|VALUE)!)")
_BLANK = re.compile(r'[-=\s,;"]*+(?P<comment>#|\Z)')


def holds_nothing(line: str) -> bool:
    """Whether `line` has only separators or a comment. A failed formula is no comment."""
    blank = _BLANK.match(line)
    return bool(blank and not _SPREADSHEET_ERROR.match(line, blank.start("comment")))


def uncommented(text: str) -> str:
    return text if _SPREADSHEET_ERROR.search(text) else text.partition("#")[0]


def split(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line[:LONGEST_ROW]], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def cells_of(line: str) -> list[str]:
    """The cells of a line that has no header to say what separates them."""
    if len(line := uncommented(line)) > LONGEST_ROW:
        raise InvalidInput("too long for one roll; for many, add --dice-format totals or pairs")
    cells = split(line, ";" if ";" in line else "\t" if "\t" in line.strip() else ",")
    cells = [cell for cell in cells if cell]
    if len(cells) != 1 or whole(cells[0]) is not None:
        return cells
    return re.split(r"(?<=\d)\s*[-,]\s*(?=\d)|\s+", cells[0])


def whole(cell: str) -> int | None:
    """The whole number in `cell`, which a spreadsheet may have written as 3.0, 3,0 or 3E+00."""
    if not _NUMBER.fullmatch(cell):
        return None
    number = Decimal(cell.replace(",", "."))
    return int(number) if number == int(number) else None


def faces_code(die1: str, die2: str) -> int:
    return code_of_faces(_within(die1, "a die", 1, 6), _within(die2, "a die", 1, 6))


def total_code(total: str) -> int:
    return code_of_total(_within(total, "a total", 2, 12))


def _within(cell: str, what: str, least: int, most: int) -> int:
    if (number := whole(cell)) is not None and least <= number <= most:
        return number
    problem = f"cannot be {quoted(cell)}" if cell else "is missing"
    raise InvalidInput(f"{what} {problem}; write {least} to {most}, or remove the line")


@dataclass(frozen=True)
class Header:
    line_no: int
    separator: str
    names: list[str]

    @classmethod
    def find(cls, line_no: int, line: str) -> "Header | None":
        """`line` as a header, if it names a column of dice."""
        line = re.sub(r"die[\s_.#-]{0,5}([12])", r"die\1", line[:LONGEST_ROW].lower())
        line = line.partition(" # ")[0] if re.search(r"(die[12]|total)\s+# ", line) else line
        readings = [cls(line_no, separator, split(line, separator)) for separator in ",;\t"]
        header = max(readings, key=lambda each: (len(each.columns), len(each.names)))
        if not header.columns and not re.search("[,;]", line):
            header = cls(line_no, " ", split(line.replace("-", " ").strip(), " "))
        is_a_figure = any(map(_NUMBER.fullmatch, header.names))  # as in the title "Total,590"
        return header if header.columns and not is_a_figure else None

    @property
    def columns(self) -> dict[str, int]:
        return {name: self.names.index(name) for name in _NAMES if name in self.names}

    def check(self) -> None:
        for name in _NAMES:
            if self.names.count(name) > 1:
                raise InvalidInput(f"two columns are named {name}; rename one of them")
        for name, other in (("die1", "die2"), ("die2", "die1")):
            if name in self.names and other not in self.names:
                raise InvalidInput(f"the header names {name} but no {other}; name both columns")

    def reads(self, line: str) -> bool:
        """Whether `line`, on its own, is a roll under this header."""
        with suppress(InvalidInput):
            return self.code(split(line.strip(" \n"), self.separator)) is not None
        return False

    def code(self, row: Sequence[str]) -> int | None:
        """The roll in `row`; None if the row is empty."""
        if holds_nothing("".join(row)) and not any(map(whole, row)):
            return None
        row = self._fitted(row)
        cells = {name: uncommented(row[column]).strip() for name, column in self.columns.items()}
        die1, die2, total = (cells.get(name, "") for name in _NAMES)
        if "total" in cells and not die1 and not die2:
            return total_code(total)
        code = faces_code(die1, die2)
        if total and whole(total) != TOTALS[code]:
            raise InvalidInput(
                f"{die1} and {die2} do not make {quoted(total)}; correct the faces or the total"
            )
        return code

    def _fitted(self, row: Sequence[str]) -> Sequence[str]:
        """`row` with a cell for each column, unless its cells may be under the wrong names."""
        width = len(self.names)
        if len(row) == 1 and len(cells := cells_of(row[0])) == width:
            return cells  # 3-4 under "die1,die2"
        remark = "#" in "".join(row[max(self.columns.values()) : width + 1])
        too_many = "".join(row[width:]).strip() and not remark
        if too_many or (len(row) < width and self.separator == " "):
            raise InvalidInput(
                f"{quoted(self.separator.join(row))} does not fit the {width}-column header on "
                f"line {self.line_no}; name every column, and quote a cell that holds a separator"
            )
        return [*row, *[""] * (width - len(row))]


def read_table(lines: Iterable[str], header: Header) -> bytearray:
    """The rolls below `header`, given all the lines of the file."""
    done = 0  # lines below the header that have gone into whole rows

    def without_comments() -> Iterator[str]:
        # Comments go before the CSV reader sees them, or a quote in one would open a cell.
        for line in islice(lines, header.line_no, None):
            if "#" in line and reader.line_num == done and _is_comment(line, header):
                line = ""
            elif len(line) > LONGEST_ROW:
                raise InvalidInput(f"over {LONGEST_ROW:,} characters long; put each roll on a line")
            yield line

    source: Iterable[str] = without_comments()
    if header.separator == " ":
        source = (" ".join(line.split()) + "\n" for line in source)
    reader = csv.reader(source, delimiter=header.separator, skipinitialspace=True)
    width, dice_cells = len(header.names), itemgetter(*header.columns.values())
    known: dict[object, int] = {}
    codes = bytearray()
    try:
        for row in reader:
            if reader.line_num != done + 1:
                _check_no_roll_is_swallowed(row, header)
            fits = len(row) == width or (len(row) > width and not any(row[width:]))
            if fits and (code := known.get(dice_cells(row))) is not None:
                codes.append(code)
            elif row and (code := header.code(row)) is not None:
                codes.append(code)
                if fits and len(known) < REMEMBERED:
                    known[dice_cells(row)] = code
            done = reader.line_num
    except (InvalidInput, csv.Error) as error:
        problem = _OPEN_QUOTE if isinstance(error, csv.Error) else error
        raise InvalidInput(f"line {header.line_no + done + 1}: {problem}") from None
    return codes


_OPEN_QUOTE = 'a quote (") is left open and would hide the rolls below; close it or remove it'


def _check_no_roll_is_swallowed(row: Sequence[str], header: Header) -> None:
    """A quoted cell may hold line breaks, but one that takes in whole rows is a slip."""
    lines = header.separator.join(row).split("\n")
    if sum(map(header.reads, lines)) > 1:
        raise InvalidInput(_OPEN_QUOTE)


def _is_comment(line: str, header: Header) -> bool:
    start = line.lstrip(" ")
    if not start.startswith("#") or _SPREADSHEET_ERROR.match(start):
        return False
    if not start.startswith("# ") and 0 not in header.columns.values() and header.reads(line):
        raise InvalidInput(
            f"{quoted(line)} may be a comment or a roll; "
            "put a space after the # of a comment, or quotes around a first cell"
        )
    return True
