"""Reading the TOML of rules, strategy and scenario files."""

import re
import tomllib
from collections.abc import Collection, Mapping
from typing import Any

from craps_sql import limits
from craps_sql.errors import InvalidInput, quoted, suggestion

# These come along when text is copied from a web page. In a string or a remark, they stay.
_SPECIAL_SPACES = re.compile(
    r"""( "{3} (?:\\.|[^\\])*? (?:"{3,5}|\\?\Z) | '{3} .*? (?:'{3,5}|\Z)
        | " (?:\\.|[^"\\\n])* "? | ' [^'\n]* '? | \# [^\n]* )
        | [^\S \t\r\n] | [\u200b\ufeff]""",
    re.VERBOSE | re.DOTALL,
)


def parse_toml(text: str) -> dict[str, Any]:
    if len(text) > limits.TOML_BYTES:
        raise InvalidInput(f"the file is longer than {limits.TOML_BYTES:,} characters")
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if len(line) > limits.TOML_LINE_LENGTH:
            raise InvalidInput(f"line {number} is over {limits.TOML_LINE_LENGTH:,} characters long")
    text = _SPECIAL_SPACES.sub(lambda found: found[1] or " ", "\n".join(_unfenced(lines)))
    try:
        document = tomllib.loads(text)
    except RecursionError:
        raise InvalidInput("the brackets are nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = lines[int(place[1]) - 1] if place else lines[-1]
        is_fenced = any(map(_is_fence, text.split("\n")))
        hint = "; keep only what is between the ``` marks" if is_fenced else _hint(line)
        raise InvalidInput(f"not valid TOML: {error}{hint}") from None
    _check_depth(document, limits.TOML_DEPTH)
    return document


def _unfenced(lines: list[str]) -> list[str]:
    """The one block of code in a reply from a chat, if all else is prose. Line numbers stay."""
    fences = [at for at, line in enumerate(lines) if _is_fence(line)]
    if len(fences) != 2:
        return lines
    start, end = fences
    if any(re.search(r"=|^\s*\[", line) for line in lines[:start] + lines[end:]):
        return lines
    return [""] * (start + 1) + lines[start + 1 : end]


def _is_fence(line: str) -> bool:
    return line.lstrip().startswith("```")


def _check_depth(value: object, left: int) -> None:
    """A dotted key nests without brackets, and so without the parser's own limit."""
    if isinstance(value, dict | list):
        if left < 0:
            raise InvalidInput(f"tables and lists are nested over {limits.TOML_DEPTH} deep")
        for each in value.values() if isinstance(value, dict) else value:
            _check_depth(each, left - 1)


def _hint(line: str) -> str:
    if re.search("[\u2018\u2019\u201c\u201d]", line) and '"' not in line:
        return '; use straight quotes (") in place of curly ones'
    if re.search(r'"[^"]*\\', line):
        return "; write a Windows path with / in place of each backslash"
    if re.search(r"=\s*\d+,\d+\s*$|=[\s\d.,\[]*\d\s*[%/]", line):
        return "; write a number with digits and a point only, as in 6.3"
    if line.strip() and not re.search(r"[=\[\]]", line):
        return "; start a title or remark with #"
    if re.search(r"=\s*[^\s\"'\[{]", line):
        return "; put text in double quotes, and write true and false in lower case"
    return ""


def entries(table: object, what: str) -> dict[str, Any]:
    """A TOML table with its keys in lower case."""
    if not isinstance(table, Mapping):
        raise InvalidInput(f"{what} must be a table of key = value, not {quoted(table)}")
    found: dict[str, Any] = {}
    for key, value in table.items():
        if (plain := str(key).strip().lower()) in found:
            raise InvalidInput(f"{quoted(plain)} is given twice")
        found[plain] = value
    return found


def settings(table: object, known: Collection[str], what: str = "the file") -> dict[str, Any]:
    """A TOML table whose keys must all be `known`, in any case and with - or space for _."""
    found: dict[str, Any] = {}
    for written, value in entries(table, what).items():
        key = re.sub(r"[- ]", "_", written)
        if key not in known:
            raise InvalidInput(f"unknown key {quoted(written)}; {suggestion(key, known)}")
        if key in found:
            raise InvalidInput(f"{quoted(key)} is given twice")
        found[key] = value
    return found
