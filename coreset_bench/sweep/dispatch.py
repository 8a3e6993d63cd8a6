"""Hands jobs to a backend, a few at a time."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing

from coreset_bench.results.store import Record
from coreset_bench.sweep.jobs import Backend, Job

MAX_RUNNING = 1024


def dispatch(
    queue: deque[Job],
    backend: Backend,
    start: Callable[[Job], Job],
    finish: Callable[[Job, Record], None],
) -> None:
    """Run until the queue is empty. `start` completes a job, and `finish` may add to the queue.

    A slot gets its next job only once `finish` has its last, so a kill loses only running jobs.
    """
    running: dict[Future[Record], Job] = {}
    # The backend closes first, which ends the calls that the threads are waiting on.
    with ThreadPoolExecutor(MAX_RUNNING) as threads, closing(backend):
        while queue and not backend.slots:
            job = queue.popleft()
            finish(job, backend.call(start(job)))
        while queue or running:
            while queue and len(running) < min(backend.slots, MAX_RUNNING):
                job = queue.popleft()
                running[threads.submit(backend.call, start(job))] = job
            # Once polars is imported, Ctrl-C no longer ends a wait that has no time limit.
            for future in wait(running, 0.1, FIRST_COMPLETED).done:
                finish(running.pop(future), future.result())
