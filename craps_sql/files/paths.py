"""Reading a path. Every other reader takes text or bytes, which are never taken for a path."""

import os
import re
import sys
from os import PathLike
from pathlib import Path

from craps_sql import limits
from craps_sql.errors import InvalidInput


def read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(limits.TOML_BYTES + 1)
    except UnicodeDecodeError:
        raise InvalidInput("this is not UTF-8 text; save the file as UTF-8") from None
    except (OSError, ValueError) as error:
        raise InvalidInput(f"cannot be read: {getattr(error, 'strerror', error)}") from None


def names_a_file(name: str | os.PathLike[str], folder: Path) -> bool:
    """Whether `name`, which is no built-in, was meant as a file rather than mistyped."""
    return bool(re.search(r"[./\\]", str(name))) or os.path.lexists(folder / name)


def read_bytes(file: str | PathLike[str]) -> bytes:
    try:
        if file == "-":
            data = sys.stdin.buffer.read(limits.DICE_FILE_BYTES + 1) if sys.stdin else b""
        else:
            with Path(file).open("rb") as stream:
                data = stream.read(limits.DICE_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InvalidInput(f"cannot be read: {getattr(error, 'strerror', error)}") from None
    if len(data) > limits.DICE_FILE_BYTES:
        raise InvalidInput(f"over {limits.DICE_FILE_BYTES:,} bytes long; split it into parts")
    return data
