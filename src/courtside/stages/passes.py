"""A pass over a video's pictures, for one stage or for several at once."""

import heapq
import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, update_wrapper
from itertools import islice, tee
from typing import Generic, ParamSpec

import numpy as np

from courtside.cache.parts import Parts
from courtside.cache.store import Row
from courtside.errors import CourtsideError
from courtside.progress import Progress
from courtside.video.reader import Pictures, SampledVideo, View

log = logging.getLogger(__name__)

Arguments = ParamSpec("Arguments")
BREAK_EFFORT = 0.03
"""For the time left: the cost of a sample in a break, over that of one in play."""


@dataclass(frozen=True)
class Work:
    """What a stage makes of a video's pictures. It must not matter which row it starts from."""

    source: SampledVideo
    parts: Parts
    view: Callable[[int], View]
    """The pictures that it wants, for the rows from this one on."""
    rows: Callable[[Iterator[np.ndarray], int], Iterable[Row]]
    """Those pictures and that row -> the rows from it on."""
    provenance: Mapping[str, str]
    threads: int
    ahead_seconds: float = 0.0
    """How far beyond a row it reads. It waits until the others have been there."""
    finish: Callable[[Parts], None] = Parts.join


class PictureStage(Generic[Arguments]):
    """Turns a function that plans `Work` into one that does it."""

    def __init__(self, plan: Callable[Arguments, Work]) -> None:
        self.plan = plan
        self.during: Callable[..., tuple[Work, Work]] | None = None
        """For a stage that reads another's rows as they are made: that work -> both works."""
        update_wrapper(self, plan)

    def __call__(self, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> None:
        make_pass(self.plan(*arguments, **keywords))


def make_pass(leader: Work, followers: Sequence[Work] = ()) -> None:
    """`followers` are done from the same decoded frames, and left as parts for their own jobs."""
    parts = leader.parts
    name, done = f"{parts.output.stem} of {leader.source.path.name}", parts.done
    if done < len(parts.time):
        if done:
            log.info("%s: resuming at %.0f s.", name, parts.time[done])
        works = [work for work in (leader, *followers) if work.parts.done < len(work.parts.time)]
        views = [work.view(work.parts.done) for work in works]
        main, *others = map(_times, works, leader.source.share(views, leader.threads))
        effort = np.cumsum(np.where(leader.source.is_break, BREAK_EFFORT, 1)) / parts.header.fps
        effort_by = partial(np.interp, xp=leader.source.time, fp=effort - effort[0])
        progress = Progress(name, effort_by(np.inf), effort_by(parts.time[done]))
        # Whichever is furthest behind goes next, so few pictures wait for any of them.
        for time in heapq.merge(main, *map(_until_failure, others)):
            progress.reach(effort_by(time - leader.ahead_seconds))
    leader.finish(parts)


def tapped(work: Work) -> tuple[Work, Callable[[int], Iterator[Row]]]:
    """The same work, and a way for one of its followers to read its rows, from a row on."""
    copies: list[Iterator[Row]] = []

    def rows(pictures: Iterator[np.ndarray], first: int) -> Iterator[Row]:
        original, copy = tee(work.rows(pictures, first))
        copies.append(copy)
        return original

    done = work.parts.done

    def read(first: int) -> Iterator[Row]:
        copy = copies.pop()
        if first < done:
            raise CourtsideError("it is behind the stage that it reads from")
        return islice(copy, first - done, None)

    return replace(work, rows=rows), read


def _times(work: Work, pictures: Pictures) -> Iterator[float]:
    parts = work.parts
    try:
        if work.ahead_seconds:
            yield parts.time[parts.done] + work.ahead_seconds
        for count in parts.fill(work.rows(pictures, parts.done), work.provenance):
            yield parts.time[count - 1] + work.ahead_seconds
    finally:
        pictures.close()


def _until_failure(times: Iterator[float]) -> Iterator[float]:
    try:
        yield from times
    except Exception as error:
        log.info("Another stage is left to its own job: %s", error)
