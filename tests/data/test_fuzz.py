"""Random tables come back as they were written, and damaged files are read or refused."""

import csv
import gzip
import io
import json
import random
import zipfile
from unittest.mock import patch

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coreset_bench import InputError
from coreset_bench.data import PointFile, ReadOptions, passages, read_points, text
from coreset_bench.data.dialect import Dialect
from support.files import CLEAN, POINTS, saved, workbook

NUMBERS = st.floats(-1e100, 1e100)
NAMES = st.text(st.sampled_from("ab ,;\t|\"'\r\n#=é表"), max_size=6).map("q{}".format)
SPLINTERS = [b",", b";", b'"', b"\n", b"\r", b" ", b"\0", b"\xff", b"-", b"e", b"9" * 30, b"Total"]


@settings(max_examples=150)
@given(
    rows=st.lists(st.tuples(NAMES, NUMBERS, NUMBERS), min_size=1, max_size=8),
    delimiter=st.sampled_from(",;\t|"),
    lineterminator=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC]),
)
def test_what_a_csv_writer_wrote(tmp_path_factory, rows, delimiter, lineterminator, quoting):
    file = io.StringIO(newline="")
    writer = csv.writer(file, delimiter=delimiter, lineterminator=lineterminator, quoting=quoting)
    writer.writerows([("name", "x", "y"), *rows])
    path = saved(tmp_path_factory.getbasetemp(), file.getvalue())
    file = PointFile(path, ReadOptions(skip_last=0))
    assert file.load().points.tolist() == [[x, y] for _, x, y in rows]
    assert pl.concat(file.frames())["name"].to_list() == [name for name, _, _ in rows]


def damaged(content, rng):
    content = bytearray(content)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(content) + 1)
        splinter = rng.choice([b"", rng.randbytes(1), rng.randbytes(1), rng.choice(SPLINTERS)])
        content[at : at + rng.choice([0, 1, 1, 1, 5, 10**6])] = splinter
    return bytes(content)


def damaged_inside(content, rng):
    """A sound archive around damaged XML, which a checksum would otherwise hide."""
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(packed, "w") as new:
        victim = rng.choice(["xl/worksheets/sheet1.xml", "xl/sharedStrings.xml", "xl/workbook.xml"])
        for name in old.namelist():
            new.writestr(name, damaged(old.read(name), rng) if name == victim else old.read(name))
    return packed.getvalue()


def sound(path):
    nodes = "".join(f"{at} {x} {y}\n" for at, (x, y) in enumerate(POINTS, 1))
    shapes = [{"type": "Point", "coordinates": point} for point in POINTS]
    features = [{"geometry": shape, "properties": {"n": 1}} for shape in shapes]
    texts = {
        ".csv": CLEAN.encode(),
        ".gz": gzip.compress(CLEAN.encode(), mtime=0),
        ".txt": CLEAN.replace(",", " ").encode()[4:],
        ".arff": f"@attribute x real\n@attribute y real\n@data\n{CLEAN[4:]}".encode(),
        ".geojson": json.dumps({"type": "FeatureCollection", "features": features}).encode(),
        ".tsp": f"DIMENSION: 5\nEDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n{nodes}EOF".encode(),
    }
    if path.suffix in texts:
        path.write_bytes(texts[path.suffix])
    elif path.suffix == ".npy":
        np.save(path, POINTS)
    elif path.suffix == ".npz":
        np.savez_compressed(path, POINTS)
    elif path.suffix == ".xlsx":
        workbook(path, Sites=[["x", "y"], *POINTS])
    else:
        pl.DataFrame({"name": list("abcde"), "v": POINTS}).write_parquet(path)
    assert read_points(path).points.tolist() == POINTS
    return path.read_bytes()


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [(suffix, damaged) for suffix in (".csv", ".gz", ".txt", ".tsp", ".npy", ".xlsx", ".parquet")]
    + [(".arff", damaged), (".geojson", damaged), (".npz", damaged), (".xlsx", damaged_inside)],
)
def test_a_damaged_file_is_read_or_refused_in_one_line(tmp_path, suffix, damage):
    path, rng, refusals = tmp_path / f"a{suffix}", random.Random(0), []
    content = sound(path)
    for _ in range(150):
        path.write_bytes(damage(content, rng))
        try:
            file = PointFile(path, ReadOptions())
            points = file.load().points
            assert sum(map(len, file.frames())) == len(points)
        except InputError as error:
            refusals.append(str(error))
        else:
            assert np.isfinite(points).all()
            assert suffix != ".gz" or points.tolist() == POINTS  # It has a checksum.
    assert refusals
    assert all(message.isprintable() for message in refusals)


@settings(max_examples=400)
@given(
    content=st.text(st.sampled_from('a1é ,,\t\n\n\r"\0\x0b\u2028'), max_size=40),
    passage=st.integers(1, 12),
)
def test_passages_of_any_size_give_the_csv_modules_rows(tmp_path_factory, content, passage):
    def rows():
        splitter = text.Splitter(Dialect(","), ReadOptions(quotes=True))
        blocks = splitter.blocks(saved(tmp_path_factory.getbasetemp(), content))
        return [block.row(at) or [""] for block in blocks for at in range(len(block))]

    reader = csv.reader(io.StringIO(content, newline=""), skipinitialspace=True, strict=True)
    with patch.object(passages, "PASSAGE", passage):
        try:
            expected = [row or [""] for row in reader]
        except csv.Error:
            with pytest.raises(InputError, match=f"above line {reader.line_num}:"):
                rows()
        else:
            assert rows() == expected
