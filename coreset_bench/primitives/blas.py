"""BLAS orders its sums by its thread count, and a bound must repeat."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_lock, _limit, _holders = threading.Lock(), ExitStack(), 0
_thread_pools = cache(ThreadpoolController)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the process's, so the first caller sets it and the last one lifts it."""
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()
