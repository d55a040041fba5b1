"""The one `map` through which every loop over recordings, people and folds runs: on cores, or on Dask."""

import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from importlib.util import find_spec
from itertools import islice
from typing import Any, Self, TypeVar

from movekin.errors import InputError
from movekin.recordings.recording import Recording
from movekin.threads import one_blas_thread
from movekin.workflows.allocator import reuse_freed_memory
from movekin.workflows.log import log

Item = TypeVar("Item")
Result = TypeVar("Result")
AHEAD = 8  # jobs handed out for each worker, so that results do not pile up
BYTES_FOR_A_PROCESS = 30_000_000  # take about as long to read as a process does to start
THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
QUIET_SECONDS = 10.0  # between two lines of progress in a log


class Runner:
    """Use it in a `with` block. `jobs` is the number of cores to use here; all of them by default."""

    def __init__(self, jobs: int | None = None, scheduler: str | None = None) -> None:
        if jobs is not None and jobs < 1:
            raise InputError(f"--jobs {jobs} is too few. Give 1 or more, or leave it out to use every core.")
        if jobs and scheduler:
            raise InputError(
                "--jobs counts this machine's cores, which --scheduler does not use. Give only one."
            )
        here = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.cores, self.scheduler, self.stack = jobs or here, scheduler, ExitStack()

    def __enter__(self) -> Self:
        if self.scheduler:
            self.executor = self.stack.enter_context(_client(self.scheduler))
            with self._losses():
                threads = sum(self.executor.nthreads().values())
            if not threads:
                log.warning(
                    "%s has no workers. Waiting for one: start it with `dask worker`.", self.scheduler
                )
            self.cores = max(threads, 1)
        else:
            self.executor = ThreadPoolExecutor(self.cores)
        self.stack.enter_context(one_blas_thread())
        return self

    def __exit__(self, error: type[BaseException] | None, *details: object) -> None:
        if not self.scheduler:
            self.executor.shutdown(wait=error is not KeyboardInterrupt, cancel_futures=True)
        self.stack.close()

    def map(
        self,
        job: Callable[[Item], Result],
        items: Sequence[Item],
        doing: str,
        reads: Sequence[Recording] = (),
    ) -> Iterator[Result]:
        """`job(item)` for each item, in order, showing progress. `reads` is what the jobs read."""
        threads = 1 if self.scheduler else max(1, self.cores // max(len(items), 1))
        with (
            self._losses(),
            self._executor_for(len(items), reads) as executor,
            _progress(doing, len(items)) as show,
        ):
            # Sent once, and as a task: unlike scattered data, that survives the death of a worker.
            shared = executor.submit(_unwrap, _Sealed(job), pure=False) if self.scheduler else job
            futures = (executor.submit(_run, shared, _Sealed(item), threads) for item in items)
            pending = deque(islice(futures, AHEAD * self.cores))
            for done in range(len(items)):
                while not pending[0].done():
                    with suppress(TimeoutError):
                        pending[0].exception(timeout=1)
                    show(done)
                result = pending.popleft().result()
                pending.extend(islice(futures, 1))
                show(done + 1)
                yield result

    @contextmanager
    def _losses(self) -> Iterator[None]:
        """Say in plain words that the scheduler or a worker has gone. A job's own error passes through."""
        deaths: tuple[type[Exception], ...] = (BrokenExecutor,)
        partings: tuple[type[Exception], ...] = ()
        if self.scheduler:
            from distributed import KilledWorker
            from distributed.comm import CommClosedError

            deaths, partings = (KilledWorker,), (CancelledError, CommClosedError)
        try:
            yield
        except deaths:
            raise InputError(
                "A worker was killed during its job, most likely for lack of memory. Run fewer at a time, "
                "with --jobs or with fewer Dask workers on a machine."
            ) from None
        except Exception as error:
            if isinstance(error, partings) or (self.scheduler and self.executor.status != "running"):
                raise InputError(
                    f"The Dask scheduler at {self.scheduler} has stopped, or is out of reach. Start it, and "
                    "run the same command again: predict and evaluate go on from the jobs that were done."
                ) from None
            raise

    @contextmanager
    def _executor_for(self, jobs: int, reads: Sequence[Recording]) -> Iterator[Any]:
        """Threads start at once and share arrays, but take turns to read. Much reading gets processes."""
        size = sum(s.path.stat().st_size for recording in reads for s in recording.sources if s.path)
        workers = min(self.cores, jobs, size // BYTES_FOR_A_PROCESS)
        if self.scheduler or workers < 2:
            yield self.executor
            return
        # Unlike the standard library's processes, loky's do not run the user's script again.
        from loky import ProcessPoolExecutor

        limits = dict.fromkeys(THREAD_LIMITS, "1") | {"POLARS_MAX_THREADS": str(self.cores // workers)}
        processes = ProcessPoolExecutor(workers, env=limits)
        try:
            yield processes
        finally:
            processes.shutdown(kill_workers=True)

    def placed(self, recordings: Sequence[Recording]) -> list[Recording]:
        """With paths that hold in a worker's own folder too."""
        if not self.scheduler:
            return list(recordings)
        return [
            replace(r, sources=tuple(replace(s, path=s.path and s.path.absolute()) for s in r.sources))
            for r in recordings
        ]


class _Sealed:
    """Keeps Dask from looking into a value, to hash it or take it for a task."""

    def __init__(self, value: Any) -> None:
        self.value, self.token = value, os.urandom(16).hex()

    def __dask_tokenize__(self) -> str:
        return self.token


def _unwrap(sealed: _Sealed) -> Any:
    return sealed.value


def _run(job: Callable[[Any], Result], item: _Sealed, threads: int) -> Result:
    reuse_freed_memory()
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(threads)
    return job(item.value)


def _client(address: str) -> Any:
    if find_spec("distributed") is None:
        raise InputError(
            "--scheduler needs Dask, which is not installed. Install movekin's extra `cluster`: "
            "pip install '.[cluster]' in movekin's folder."
        )
    from distributed import Client

    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give the address "
            "that it prints."
        ) from None


@contextmanager
def _progress(doing: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal or in a notebook, and now and then a line in a log. Quick work shows neither."""
    began = said = time.monotonic()
    bar: Any = None

    def show(done: int) -> None:
        nonlocal bar, said
        now = time.monotonic()
        if now - began > 0.5 and (sys.stderr.isatty() or "ipykernel" in sys.modules):
            if bar is None:
                from rich.console import Console
                from rich.progress import Progress

                bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
                bar.add_task(doing, total=total if total > 1 else None)
            bar.update(bar.task_ids[0], completed=done)
        elif now - said > QUIET_SECONDS:
            said = now
            log.info("%s: %d of %d done.", doing, done, total)

    with ExitStack() as stack:
        yield show
