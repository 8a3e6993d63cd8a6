"""Doing what a refusal says leads to the points that were written."""

import random
import re

import polars as pl
import pytest
import yaml

from coreset_bench import InputError
from coreset_bench.data import read_points
from support.commands import refusal, result_of
from support.files import POINTS, saved

TITLES = ["Depots", "Depots, spring 2031", "# made by a script", "Rows: all; year: 2031"]
FOOTERS = ["Source: a survey", "Checked 2031", "* provisional"]
MESH = (
    "ply\nformat ascii 1.0\ncomment a test\nelement vertex 5\nproperty uchar red\n"
    "property float x\nproperty float y\nproperty float z\n"
    "element face 2\nproperty list uchar int vertex_indices\nend_header\n"
)


def followed(path):
    """The points, and each option that was taken: the first that each refusal names."""
    options = {}
    while True:
        try:
            return read_points(path, **options).points.tolist(), options
        except InputError as error:
            message = str(error)
        hint = re.search("`(.*?)`", message)
        assert hint, (message, path.read_bytes())
        [(name, value)] = yaml.safe_load(hint[1]).items()
        assert name not in options, (message, path.read_bytes())  # It was right the first time.
        options[name] = value


def untidy(rng):
    """A table with a random set of the faults that people's files have, and its points."""
    count, digits = rng.choice([12, 15, 130]), rng.choice([2, 3])
    points = [[round(rng.uniform(1, 90), digits) for _ in "xy"] for _ in range(count)]
    separator = rng.choice(",;\t| ")
    mark = rng.choice(".,") if separator in ";\t|" else "."
    headed, named, counted = (rng.random() < share for share in (0.8, 0.6, 0.3))

    def line(name, serial, *cells):
        cells = [c if isinstance(c, str) else f"{c:.{digits}f}".replace(".", mark) for c in cells]
        return separator.join([name] * named + [str(serial)] * counted + cells)

    names = [rng.choice(["Ely", "Rye", "Sète"]) for _ in points]
    if rng.random() < 0.3:
        names[3], names[6] = '"Old', rng.choice(["Looe", 'Pipe12"'])
    lines = [line(names[at], at + 1, *point) for at, point in enumerate(points)]
    if headed:
        lines.insert(0, line("name", "id", *rng.choice([["x", "y"], ["east", "north"]])))
    if named and rng.random() < 0.3:
        sums = map(sum, zip(*points, strict=True))
        lines.append(line(rng.choice(["Total", "Yhteensä"]), count + 1, *sums))
    if separator != " ":  # There, a note of the right length would be a row.
        lines += rng.sample(FOOTERS, rng.choice([0, 0, 1, 3]))
        lines[:0] = rng.sample([*TITLES, ""], rng.choice([0, 0, 1, 3]))
    end = rng.choice(["\n", "\r\n"])
    return (end.join(lines) + end).encode(rng.choice(["utf-8", "utf-8", "cp1252"])), points


def test_every_hint_leads_to_the_points(tmp_path):
    taken = set()
    for seed in range(60):
        content, points = untidy(random.Random(seed))
        found, options = followed(saved(tmp_path, content))
        assert found == points, (seed, options)
        taken |= set(options)
    assert taken >= {"skip_rows", "skip_last", "columns", "quotes", "decimal_comma", "encoding"}


@pytest.mark.parametrize(
    ("content", "points"),
    [
        ("0,1\n1.5,2.5\n3.5,4.5\n", [[1.5, 2.5], [3.5, 4.5]]),
        ("2 2\n1.5 2.5\n3.5 4.5\n", [[1.5, 2.5], [3.5, 4.5]]),
        ("x\ty\n" + "1\t2\n" * 120 + "3\t\t4\n", [[1, 2]] * 120 + [[3, 4]]),
        ("no,xcoord,ycoord,ready,due\n1,40,50,0,99\n2,45,68,12,67\n", [[40, 50], [45, 68]]),
        ("start,end\nPOINT (1 2),POINT (3 4)\n", [[1, 2]]),
    ],
)
def test_rarer_hints(tmp_path, content, points):
    found, options = followed(saved(tmp_path, content))
    assert (found, len(options)) == (points, 1)


def test_token_ids_are_not_proposed(tmp_path):
    frame = pl.DataFrame({"input_ids": [[101, 7]] * 5, "embedding": POINTS})
    frame.write_parquet(path := tmp_path / "a.parquet")
    assert followed(path)[0] == POINTS


@pytest.mark.parametrize("content", ["1 40 50 0 99\n2 45 68 12 67\n3 9 8 1 5\n", "id,code\n7,3\n"])
def test_no_columns_are_proposed_by_guess(tmp_path, content):
    with pytest.raises(InputError, match=r"columns: \[A, B\]"):
        read_points(saved(tmp_path, content))


def test_the_hint_for_a_mesh_gives_its_vertices(tmp_path):
    vertices = "".join(f"255 {x} {y} 1\n" for x, y in POINTS)
    path = saved(tmp_path, f"{MESH}{vertices}3 0 1 2\n3 1 2 4\n", "a.ply")
    hint = re.search("PLY mesh.* with (.*)", refusal(f"reduce {path} -k 1 --json"))[1]
    found = result_of(f"solve {path} -k 5 --algorithm gonzalez {hint}")
    assert sorted(found["centers"]) == sorted([*point, 1] for point in POINTS)
    path.write_bytes(MESH.replace("ascii", "binary_little_endian").encode() + b"\xff\0")
    with pytest.raises(InputError, match=r"PLY mesh.*CSV"):
        read_points(path)
