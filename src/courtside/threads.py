"""Work on several threads. The networks, OpenCV and the decoder all run outside Python's lock."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

LEAST_AHEAD = 4
"""Items. It keeps the threads busy, and each step of a pass holds so many pictures."""


def in_threads(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like `map`. The caller's thread fetches the next few items meanwhile."""
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(_pool(threads).submit(function, item))
            if len(pending) > max(2 * threads, LEAST_AHEAD):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    """Stages that run together in one job share its threads."""
    # One is often waiting for Python's lock, and a spare one takes its core meanwhile.
    return ThreadPoolExecutor(threads + (threads > 1))
