"""Long jobs: their progress, and what is said when Ctrl-C or a failure cuts one short."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

from craps_sql.cli.output import note
from craps_sql.errors import ClusterError, CrapsError, StorageError

if TYPE_CHECKING:
    from craps_sql.pace import Pace, Progress

# Ctrl-C can land inside a library, which may swallow it or raise something else in its place.
_interrupted = False


@contextmanager
def listening_for_ctrl_c() -> Iterator[None]:
    """For the life of a process, which then has nothing left to interrupt."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
    sys.unraisablehook = _press_again
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _press_again(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops what a finalizer or a C callback raises, and compiling runs many of both."""
    if not _interrupted:
        sys.__unraisablehook__(lost)
    elif lost.exc_type is KeyboardInterrupt:
        timer = threading.Timer(0.5, signal.raise_signal, [signal.SIGINT])
        timer.daemon = True
        timer.start()


def interrupt(*_: object) -> None:
    global _interrupted
    _interrupted = True
    raise KeyboardInterrupt


@contextmanager
def heeding_ctrl_c() -> Iterator[None]:
    """After a Ctrl-C, any failure is that Ctrl-C."""
    try:
        yield
    except Exception:
        if _interrupted:
            raise KeyboardInterrupt from None
        raise


@contextmanager
def long_job(advice: str) -> Iterator["Pace"]:
    """Commits in batches, shows progress on a terminal, and says what is kept if cut short.

    `advice` may use the fields of `Progress`.
    """
    from craps_sql.pace import Pace

    latest: list[Progress] = []
    try:
        with heeding_ctrl_c(), ExitStack() as stack:
            bar = _Bar(stack)

            def progress(now: "Progress") -> None:
                if latest and sys.stderr.isatty():
                    bar.show(now)
                latest[:] = [now]
                if _interrupted:
                    raise KeyboardInterrupt

            yield Pace(commit=True, progress=progress)
    except KeyboardInterrupt:
        unsure = "`craps-sql list` shows what is stored."  # the first commit may have gone through
        note("Interrupted. " + (advice.format(**latest[0]._asdict()) if latest else unsure))
        raise
    except CrapsError as error:
        if not latest:
            raise
        if not isinstance(error, StorageError | ClusterError):  # going on would only fail again
            advice = "What came before is stored as id {item_id}."
        raise type(error)(f"{error}. {advice.format(**latest[0]._asdict())}") from None


class _Bar:
    """A progress bar that costs nothing until it is first shown."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._bar: Any = None

    def show(self, now: "Progress") -> None:
        if self._bar is None:
            from rich import console, progress

            columns = *progress.Progress.get_default_columns(), progress.MofNCompleteColumn()
            bar = progress.Progress(*columns, console=console.Console(stderr=True), transient=True)
            self._bar = self._stack.enter_context(bar)
            self._task = bar.add_task(now.unit, total=now.total)
        self._bar.update(self._task, completed=now.done)
