"""Reading each format, and the commands on a file."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from click.testing import CliRunner

import coreset_bench as cb
from coreset_bench.cli import main
from coreset_bench.data import read_points

ROWS = {"csv": 50_000, "xlsx": 2_000, "parquet": 500_000, "npy": 500_000}


class OnFile:
    def write(self, form):
        self.folder = TemporaryDirectory()
        self.path = Path(self.folder.name, f"points.{form}")
        points = np.random.default_rng(0).random((ROWS[form], 3))
        frame = pl.DataFrame(points, ["x", "y", "z"], orient="row")
        if form == "npy":
            np.save(self.path, points)
        else:
            getattr(frame, "write_excel" if form == "xlsx" else f"write_{form}")(self.path)

    def teardown(self, *params):
        self.folder.cleanup()


class Read(OnFile):
    params = (list(ROWS),)
    param_names = ("format",)

    def setup(self, form):
        self.write(form)

    def time_read_points(self, form):
        read_points(self.path)


class ReadLongCsv(OnFile):
    """Long enough that polars reads nearly all of it."""

    def setup(self):
        self.folder = TemporaryDirectory()
        self.path = Path(self.folder.name, "points.csv")
        points = np.random.default_rng(0).random((1_000_000, 2)).round(6)
        frame = pl.DataFrame(points, ["x", "y"], orient="row")
        frame.with_columns(name=pl.format("site {}", pl.int_range(pl.len()))).write_csv(self.path)

    def time_read_points(self):
        read_points(self.path)


class Commands(OnFile):
    params = (["reduce -k 10", "solve -k 3 --space linf"],)
    param_names = ("command",)

    def setup(self, command):
        self.write("parquet")

    def time_with_out(self, command):
        out = self.path.with_name("out.parquet")
        result = CliRunner().invoke(main, [*command.split(), str(self.path), "--out", str(out)])
        assert result.exit_code == 0, result.output


class SmallSolve:
    def setup(self):
        self.points = np.random.default_rng(0).random((1000, 2))
        self.time_gonzalez()  # The plugins load on first use.

    def time_gonzalez(self):
        cb.solve(self.points, 5, algorithm="gonzalez")
