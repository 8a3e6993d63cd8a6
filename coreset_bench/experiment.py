"""`run`: a config's sweep, and then its report."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from coreset_bench.registry import Registry
from coreset_bench.results.schema import REPORT_FILE
from coreset_bench.results.table import as_frame
from coreset_bench.results.writing import writing
from coreset_bench.sweep.config import Config, load_config
from coreset_bench.sweep.drafts import with_drafts
from coreset_bench.sweep.home import default_folder
from coreset_bench.sweep.opened import watch_files
from coreset_bench.sweep.runner import Options, Rows, Sweep, Tally, list_trials

if TYPE_CHECKING:
    import polars as pl

File: TypeAlias = str | PathLike[str]


def run(
    config: File,
    out: File | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    plugins: File | Iterable[File] = (),
    force: bool | str | Iterable[str] = False,
    export: File | None = None,
    dry_run: bool = False,
    in_process: bool = False,
) -> "pl.DataFrame":
    """Run a config file, or a bundled config by name, and return a row for each trial.

    The results go to `out`, by default results/<config name>, with a number added if that is
    another config's. Trials that are there already are not run again. A failed trial is a row, not
    an exception. With `dry_run` nothing runs, and the column `cached` says which would not need to.
    `force` runs everything again, or the algorithms that it names. `export` is a folder for the
    tables and figures of a paper.
    """
    files = [plugins] if isinstance(plugins, str | PathLike) else plugins
    forced = (
        (force,)
        if isinstance(force, str)
        else tuple(force)
        if isinstance(force, Iterable)
        else bool(force)
    )
    options = Options(jobs, scheduler, in_process, forced, tuple(map(Path, files)))
    with prepare(config, out, options) as experiment:
        if not dry_run:
            rows = experiment.run()[0]
            if export is not None:
                experiment.export(Path(export))
            return as_frame(rows)
        import polars as pl

        return pl.DataFrame(experiment.trials())


@dataclass(frozen=True)
class Experiment:
    """A checked config, and where and how to run it."""

    config: Config
    registry: Registry
    out: Path | None
    options: Options

    @property
    def folder(self) -> Path:
        return self.out or default_folder(self.config)

    def trials(self) -> Rows:
        return list_trials(self.config, self.registry, self.folder, self.options.force)

    def run(self, watch: Callable[[Tally], None] = lambda tally: None) -> tuple[Rows, Tally]:
        with writing(folder := self.folder) as store:
            if folder == self.folder:  # Or another config took it while this run waited.
                if not self.out and folder.name != (name := self.config.path.stem):
                    print(f"results/{name} is another config's; using {folder}.", file=sys.stderr)
                done = Sweep(self.config, self.registry, self.options, folder, store).run(watch)
                if not (folder / REPORT_FILE).exists():  # It is removed when the results change.
                    from coreset_bench.report import write_report

                    write_report([folder])
                return done
        return self.run(watch)

    def export(self, folder: Path) -> list[str]:
        """The names of the tables and figures."""
        from coreset_bench.report.export import Export
        from coreset_bench.report.study import load_study

        study = load_study([self.folder])
        return list(Export(study, measures=study.usual_measures).write(folder))


@contextmanager
def prepare(config: File, out: File | None, options: Options) -> Iterator[Experiment]:
    if options.in_process:
        watch_files()  # A plugin may read one when it is imported.
    with with_drafts(options.plugins) as registry:
        checked = load_config(Path(config), registry)
        yield Experiment(checked, registry, None if out is None else Path(out), options)
