"""The one way to stop a job: set an event. The job notices where it can stop and lose nothing."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from craps_sql.errors import Cancelled

T = TypeVar("T")

EVENT: ContextVar[threading.Event | None] = ContextVar("cancelling", default=None)


@contextmanager
def cancellable(event: threading.Event) -> Iterator[None]:
    """Work inside the block raises `Cancelled` soon after any thread sets `event`."""
    token = EVENT.set(event)
    try:
        yield
    finally:
        EVENT.reset(token)


def check() -> None:
    if (event := EVENT.get()) and event.is_set():
        raise Cancelled("the job was cancelled")


def result_of(future: Future[T]) -> T:
    while not wait([future], timeout=0.05).done:
        check()
    return future.result()


def in_background(work: Callable[[], T]) -> T:
    """For work that cannot be stopped and stores nothing: a cancelled job leaves it behind."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return result_of(future)
