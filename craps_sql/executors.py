"""Where batches of trials are played: on this machine's cores, or on a Dask cluster."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from craps_sql.game.study import Batch, play_batch

CONNECT_SECONDS = 10


class Workers(NamedTuple):
    executor: Executor
    width: int  # how many batches it plays at once
    play: Callable[..., Batch]

    @property
    def is_local(self) -> bool:
        return isinstance(self.executor, ThreadPoolExecutor)

    def map(self, jobs: Iterable[tuple[object, ...]]) -> Iterator[Batch]:
        """Results in order, with only a few batches in flight, so that memory stays level."""
        flying: deque[Future[Batch]] = deque()
        for job in jobs:
            flying.append(self.executor.submit(self.play, *job))
            if len(flying) > 2 * self.width:
                yield flying.popleft().result()
        while flying:
            yield flying.popleft().result()


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_workers(count: int) -> Iterator[Workers]:
    """Threads are enough, since the compiled kernels let go of the interpreter's lock."""
    cancelled, pool = threading.Event(), ThreadPoolExecutor(count)
    try:
        yield Workers(pool, count, partial(play_batch, cancelled=cancelled))
    finally:
        cancelled.set()
        pool.shutdown(cancel_futures=True)


@contextmanager
def dask_workers(address: str) -> Iterator[Workers]:
    raise NotImplementedError
