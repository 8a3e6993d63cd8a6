"""A stream's rows in parts, summarised side by side and merged in order.

The parts depend on the rows alone, so every format, thread count and cluster gives one summary.
"""

import copy
import math
import pickle
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from functools import partial
from itertools import chain, islice
from multiprocessing.pool import ThreadPool
from typing import Any
from uuid import uuid4

import numpy as np

from coreset_bench.api.stream import Stream
from coreset_bench.cluster import connect
from coreset_bench.data.table import Chunk
from coreset_bench.errors import InputError
from coreset_bench.kernels import thread_count, use_threads
from coreset_bench.kernels.arrays import CHUNK_CELLS
from coreset_bench.model import Summary

Submit = Callable[[Chunk, int], Callable[[], Stream]]  # (part, first row) -> a wait for its stream

BYTES_IN_FLIGHT = 256 << 20
FOR_EVER = 1e9  # Once polars is imported, a wait with no time limit is deaf to Ctrl-C.
PARTS_ON_CLUSTER = 64  # The scheduler holds each one until it is merged.


def summarise(
    stream: Stream, read: Callable[[], Iterable[Chunk]], scheduler: str | None = None
) -> Summary:
    """Add all the rows to an empty stream, on threads or on the Dask cluster at that address."""
    if stream.keeps_outliers(stream.settings["gamma"]):
        sums = (len(points) if column is None else column.sum() for points, column in read())
        stream.total_weight = math.fsum(sums)
    parts = _partitions(read(), stream)
    if scheduler is None:
        _add_on_threads(stream, parts)
    else:
        _add_on_cluster(stream, parts, scheduler)
    return stream.summary()


def _add_on_threads(stream: Stream, parts: Iterator[Chunk]) -> None:
    first = list(islice(parts, 2))
    if len(first) == 1:
        stream.add(*first[0])
        return
    slots = max(1, min(thread_count(), BYTES_IN_FLIGHT // first[0][0].nbytes))
    blank, threads = copy.deepcopy(stream), thread_count() // slots

    def submit(part: Chunk, start: int) -> Callable[[], Stream]:
        task = pool.apply_async(_summarise, (copy.deepcopy(blank), part, start, threads))
        return partial(task.get, FOR_EVER)

    # A thread for each part beats all threads on each, since much of a part's work is serial.
    # Unlike an executor, this pool does not wait for its parts after Ctrl-C.
    with ThreadPool(slots) as pool, use_threads(threads):
        _merge_in_order(stream, chain(first, parts), submit, slots)


def _add_on_cluster(stream: Stream, parts: Iterator[Chunk], address: str) -> None:
    """The parts are sent, so the workers need no shared file system."""

    def submit(part: Chunk, start: int) -> Callable[[], Stream]:
        # In a partial, the arrays are not searched for keys and futures.
        task = partial(_summarise_remotely, blank, part, start)
        return partial(_result, client.submit(task, key=f"reduce-{uuid4().hex}"), address)

    client, cores = connect(address)
    with client:
        import cloudpickle

        blank = cloudpickle.dumps(stream)
        _merge_in_order(stream, parts, submit, min(2 * sum(cores), PARTS_ON_CLUSTER))


def _merge_in_order(stream: Stream, parts: Iterable[Chunk], submit: Submit, ahead: int) -> None:
    pending: deque[Callable[[], Stream]] = deque()
    start = 0
    for part in parts:
        pending.append(submit(part, start))
        start += len(part[0])
        if len(pending) > ahead:
            stream.merge(pending.popleft()())
    while pending:
        stream.merge(pending.popleft()())


def _partitions(chunks: Iterable[Chunk], stream: Stream) -> Iterator[Chunk]:
    held: list[Chunk] = []
    rows = 0
    for points, weights in chunks:
        size = max(CHUNK_CELLS // points.shape[1], stream.leaf_rows(points.shape[1]))
        start = 0
        while start < len(points):
            part = slice(start, start + size - rows)
            held.append((points[part], None if weights is None else weights[part]))
            rows, start = rows + len(held[-1][0]), part.stop
            if rows == size:
                yield _joined(held)
                held, rows = [], 0
    if held:
        yield _joined(held)


def _joined(chunks: list[Chunk]) -> Chunk:
    if len(chunks) == 1:
        return chunks[0]
    columns = [weights for _, weights in chunks if weights is not None]
    points = np.concatenate([points for points, _ in chunks])
    return points, np.concatenate(columns) if columns else None


def _summarise(stream: Stream, part: Chunk, start: int, threads: int) -> Stream:
    with use_threads(threads):
        stream.add(*part, offset=start)
    return stream


def _summarise_remotely(blank: bytes, part: Chunk, start: int) -> Stream:
    return _summarise(pickle.loads(blank), part, start, threads=1)  # Dask runs a task a core.


def _result(future: Any, address: str) -> Stream:
    try:
        stream: Stream = future.result()
    except InputError:
        raise
    except (CancelledError, Exception) as error:
        raise InputError(f"the cluster at {address} failed: {error!r}") from error
    return stream
