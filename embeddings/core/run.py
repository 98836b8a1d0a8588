"""What a long computation gets besides its input: progress reporting, threads and a cache."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from embeddings.core.system import machine

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")


@dataclass
class Run:
    """`listener` is called on every progress report, and can stop the work by raising `Stopped`."""

    listener: Callable[["Run"], None] = lambda run: None
    threads: int = field(default_factory=machine.cores)
    # Folder for results that later runs on the same corpus can use again.
    cache: Path | None = None
    # Set for a question that is answered at once if its slow parts are cached, and else queued.
    only_reads_cache: bool = False
    # Folder for large temporary files. None is the system's.
    scratch: Path | None = None
    # `checkpoint` is called between epochs with a function that writes the state into a folder.
    # `resume_from` is such a folder from an earlier attempt.
    checkpoint: Callable[[Callable[[Path], None]], None] = lambda write: None
    resume_from: Path | None = None
    # Called with the estimated seconds of a slow step, when its result was not in the cache.
    expect: Callable[[float], None] = lambda seconds: None
    # A portal's sentence models by name, which are then the only teachers that may be loaded.
    sentence_models: Mapping[str, str] | None = None

    stage: str = ""
    fraction: float = 0.0
    words_per_second: float | None = None
    seconds_left: float | None = None
    # (epochs done, mean loss since the point before)
    curve: list[tuple[float, float]] = field(default_factory=list)
    epoch_losses: list[float] = field(default_factory=list)
    # Figures for the training record, such as the number of non-zero cells.
    facts: dict[str, int | float | str | bool] = field(default_factory=dict)
    _stage_began: float = field(default_factory=time.perf_counter)

    _done_before: float = 0.0
    # While a warm-started run trains, the `warm_start.starting.Start` that fills its tables.
    start: Any = None

    def begin(self, stage: str, done_before: float = 0.0) -> None:
        self.stage, self._stage_began, self._done_before = stage, time.perf_counter(), done_before
        self.report(done_before)

    def report(self, fraction: float, words: int | None = None) -> None:
        """`fraction` of this stage is done, and `words` have been read in it."""
        elapsed = time.perf_counter() - self._stage_began
        self.fraction = min(fraction, 1.0)
        done = self.fraction - self._done_before
        self.words_per_second = (
            words * done / self.fraction / elapsed if words and done > 0 and elapsed else None
        )
        self.seconds_left = elapsed * (1 - self.fraction) / done if done > 0 else None
        self.listener(self)

    def in_order(
        self, work: Callable[[Task], Outcome], tasks: Iterable[Task]
    ) -> Generator[Outcome, None, None]:
        """Map `work` over `tasks` on threads, and yield the results in order. Only a few tasks run
        ahead of the caller."""
        if self.threads == 1:
            yield from map(work, tasks)
            return
        pool = ThreadPoolExecutor(self.threads)
        pending: deque[Future[Outcome]] = deque()
        try:
            for task in tasks:
                pending.append(pool.submit(work, task))
                if len(pending) > 2 * self.threads:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
