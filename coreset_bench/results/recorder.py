"""A run's hold on the store.

On a network file system, SQLite needs a rollback journal or exclusive access. The first is too slow
for a commit after every trial, and the second shuts readers out. So each record goes at once to an
exclusive store of recent ones, and from there, in batches, to the store that readers open.
"""

import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path

from coreset_bench.results.schema import STORE_FILE
from coreset_bench.results.store import DamagedError, Outlines, Record, Store, outlines_of, to_row

RECENT_FILE = ".recent.sqlite"
DAMAGED_FILE = "store.damaged.sqlite"


class Recorder:
    """For the holder of the folder's lock. It starts from a sound store, mended if need be."""

    def __init__(self, folder: Path) -> None:
        self._file, self._recent_file = folder / STORE_FILE, folder / RECENT_FILE
        self._recent: Store | None = None
        try:
            with closing(Store(self._file, create=True)) as store:
                store.prepare()
                store.check()
        except DamagedError as error:
            aside = self._file.replace(folder / DAMAGED_FILE)
            with closing(Store(self._file, create=True)) as store, closing(Store(aside)) as damaged:
                store.prepare()
                store.insert(damaged.sound_rows())
            print(f"{error}. It is now {aside}; trials lost with it run again.", file=sys.stderr)
        self.settle()  # What a killed run left.

    def outlines(self) -> Outlines:
        """Of the settled records."""
        with closing(Store(self._file)) as store:
            return store.outlines()

    def put(self, id: str, key: str, record: Record) -> None:
        self._file.stat()  # Writes to a deleted folder would go on succeeding.
        if not self._recent:
            self._recent = Store(self._recent_file, create=True, exclusive=True)
            self._recent.prepare()
        self._recent.insert([to_row(id, key, record)])

    def get(self, id: str) -> Record | None:
        if self._recent and (found := self._recent.get(id)):
            return found
        with closing(Store(self._file)) as store:
            return store.get(id)

    def forget(self, ids: set[str]) -> None:
        self.settle()
        with closing(Store(self._file)) as store:
            store.forget(ids)

    def settle(self) -> None:
        """Let readers see every record so far."""
        self.close()
        with closing(Store(self._file)) as store:
            if self._recent_file.exists():
                with closing(Store(self._recent_file, exclusive=True)) as recent:
                    store.insert(recent.sound_rows())
                self._recent_file.unlink()

    def close(self) -> None:
        if self._recent:
            self._recent.close()
            self._recent = None


def recorded(folder: Path) -> Outlines:
    """What a run would find, less the recent records of one that is going on."""
    found: Outlines = {}
    for name, exclusive in ((STORE_FILE, False), (RECENT_FILE, True)):
        with suppress(sqlite3.Error), closing(Store(folder / name, exclusive=exclusive)) as store:
            found |= outlines_of(store.sound_rows())
    return found
