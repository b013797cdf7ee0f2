"""A file that we write for the user, whole or not at all."""

import errno
import os
import secrets
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from craps_sql import cancelling
from craps_sql.errors import InvalidInput, quoted

File = str | os.PathLike[str]
PICTURES = ".png", ".svg", ".pdf"


def check_target(file: File, *endings: str) -> Path:
    """Where a file, by default a picture, will go. Call it before the work, to save time."""
    path = Path(os.path.expanduser(file))  # noqa: PTH111 - Path's own raises at an unknown user
    *others, last = endings = endings or PICTURES
    if path.suffix.lower() not in endings:
        raise cannot_write(
            file, f"its name must end in {', '.join(others)}{' or ' * bool(others)}{last}"
        )
    try:
        if not stat.S_ISDIR(_mode(path.parent)):
            raise cannot_write(file, "its folder does not exist")
        if stat.S_ISDIR(mode := _mode(path)):
            raise cannot_write(file, "it is a folder")
        places = [path] * bool(mode) + [path.resolve().parent] * (not stat.S_ISCHR(mode))
        if not all(os.access(place, os.W_OK) for place in places):
            raise cannot_write(file, "permission denied")
    except OSError as error:
        raise cannot_write(file, error.strerror) from None
    return path


def _mode(path: Path) -> int:
    """0 if nothing is there. From Python 3.14, `Path.is_dir` and its kind hide every failure."""
    try:
        return path.stat().st_mode
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return 0


def write_whole(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Fills a new file and then renames it, so that a failure leaves an old one as it was."""
    try:
        _write(path, [content] if isinstance(content, bytes) else content)
    except OSError as error:
        raise cannot_write(path, error.strerror) from None


def _write(path: Path, pieces: Iterable[bytes]) -> None:
    try:
        old = path.stat()
    except FileNotFoundError:
        old = None
    if old and not stat.S_ISREG(old.st_mode):  # a pipe or a device must not be replaced
        with path.open("wb") as device:
            device.writelines(pieces)
        return
    if old and not os.access(path, os.W_OK):  # which a rename would not notice
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    path = path.resolve()  # a link stays a link
    draft = path.with_name(f".{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            if old:
                for owner in (-1, old.st_gid), (old.st_uid, -1):
                    with suppress(OSError, AttributeError):  # not allowed, or Windows
                        os.chown(draft, *owner)
                with suppress(OSError):  # some disks have no modes
                    draft.chmod(stat.S_IMODE(old.st_mode))
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        cancelling.check()
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def cannot_write(file: object, reason: str | None) -> InvalidInput:
    return InvalidInput(f"cannot write {quoted(file)}: {reason}")
