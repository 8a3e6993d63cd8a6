"""Untidy text that has one reading is read, with a note. Its near misses are refused."""

import numpy as np
import polars as pl
import pytest

from coreset_bench import InputError
from coreset_bench.data import PointFile, ReadOptions, read_points
from support.commands import printed, result_of
from support.files import CLEAN, POINTS, ROWS, saved, workbook

SEMICOLONS = ROWS.replace(",", ";")
COMMAS = "x;y\n52,52;13,4\n48;-0,125\n"
SPACED = ROWS.replace(",", " ")
FROM_R = '"town" "x" "y"\n' + "".join(
    f'"{at}" "New \\"York\\"" {x} {y}\n' for at, (x, y) in enumerate(POINTS, 7)
)

READ = {
    "title": ("Sites\n\n" + CLEAN, "Skipped the row 'Sites'"),
    "title from a spreadsheet": ("Sites,\n,\na,b\n" + ROWS, "Skipped the row 'Sites'"),
    "title with a year": ("Sites, 2024\nx;y\n" + SEMICOLONS, "Skipped the row 'Sites, 2024'"),
    "notes": ("Year: 2024\nRows: 5\n" + CLEAN, "Skipped 2 rows above the table, from 'Year: 2024'"),
    "sep": ("sep=;\nx;y\n" + SEMICOLONS, "Skipped the row 'sep='"),
    "sep without a header": ("sep=:\n" + ROWS.replace(",", ":"), "Skipped the row 'sep='"),
    "comments": (
        "# a\n# made on 3 4 2024\n" + SPACED,
        "Skipped 2 rows above the table, from '# a'",
    ),
    "doubled tab": (
        ROWS.replace(",", "\t").replace("\t4", "\t\t4"),
        "Read each run of tabs as one",
    ),
    "R": (FROM_R, None),
    "R, with commas": (FROM_R.replace('\\"', "").replace(" ", ","), None),
}

REFUSED = {
    "two headers": ("a,b\nc,d\n" + ROWS, "skip_rows: 1"),
    "units": ("x,y\nkm,km\n" + ROWS, "row 2.*row of units"),
    "a first row of words": ("name,a,b\nEly,tbd,tbd\nRye,1,2\n", "start at row 2"),
    "a table above": ("x,y\n1,2\nx,y,z\n1,2,3\n4,5,6\n", "start at row 3"),
    "a title or a header": ("Sites\n" + ROWS, "skip_rows: 1"),
    "a short header": ("x,y\n1,5,2,5\n3,5,4,5\n", "row 1 has 2 cells.*decimal commas"),
    "maybe a thousand": (COMMAS + "1,250;3\n", "'1,250'.*decimal_comma: true"),
    "a point among commas": (COMMAS + "1.250;3\n", "'1.250'.*decimal commas"),
    "an id beside commas": ("n;a;b\n1;2,5;3,5\n2;1,5;7,5\n3;0,5;1,5\n", "'n' counts upwards"),
    "an empty cell between tabs": ("1\t2\t3\n4\t\t6\n7\t8\t9\n", "row 2, column 2 is empty"),
    "a total in Dutch": ("naam,x,y\nA,1,2\nB,5,1\nC,2,4\nTotaal,8,7\n", "totals row"),
    "a sum without a name": ("name,x,y\nA,-2,1\nB,2,-1\nC,4,3\n,4,3\n", "totals row"),
    "a stray quote that hides a comma": ('name,x,y\na,1,2\n"b, c,3,4\nd,5,6\n', "row 3 has 4"),
}


@pytest.mark.parametrize("case", READ)
def test_read_with_a_note(tmp_path, case):
    content, note = READ[case]
    file = PointFile(saved(tmp_path, content), ReadOptions())
    assert file.load().points.tolist() == POINTS
    assert file.notes == ([note] if note else [])
    assert sum(map(len, file.frames())) == len(POINTS)


@pytest.mark.parametrize("case", REFUSED)
def test_near_misses_are_refused(tmp_path, case):
    content, cause = REFUSED[case]
    with pytest.raises(InputError, match=cause):
        read_points(saved(tmp_path, content))


def test_the_commands_say_what_was_skipped(tmp_path):
    path = workbook(tmp_path / "a.xlsx", Sites=[["Depots", "north"], [], ["a", "b"], *POINTS])
    note = "Skipped the row 'Depots north'"
    assert note in printed(f"solve {path} -k 1 --columns b,a")
    assert result_of(f"reduce {path} -k 1 --columns b,a")["reading_notes"] == [note]


@pytest.mark.parametrize("delimiter", " ,\t")
def test_the_header_of_savetxt(tmp_path, delimiter):
    np.savetxt(path := tmp_path / "a.txt", POINTS, delimiter=delimiter, header=f"x{delimiter}y")
    assert read_points(path, columns="y,x").points.tolist() == [[y, x] for x, y in POINTS]


def test_decimal_commas_are_read_and_written(tmp_path):
    path, fixed = saved(tmp_path, COMMAS), saved(tmp_path, "x,y\n48.5,0.5\n", "fixed.csv")
    found = result_of(f"solve {path} -k 1 --fixed {fixed} --out {tmp_path / 'out.parquet'}")
    assert [48.5, 0.5] in found["centers"]
    assert found["reading_notes"] == ["Read commas in numbers as decimal marks"]
    assert pl.read_parquet(tmp_path / "out.parquet")["y"].to_list() == [13.4, -0.125]


def test_commas_in_an_unused_column_decide_nothing(tmp_path):
    path = saved(tmp_path, "x;y;zones\n1.5;2;3,4\n")
    assert read_points(path, columns="x,y").points.tolist() == [[1.5, 2]]


def test_a_named_row_that_happens_to_be_the_sum(tmp_path):
    file = PointFile(saved(tmp_path, "name,x,y\nA,-2,1\nB,2,-1\nC,4,3\nD,4,3\n"), ReadOptions())
    assert file.load().points.tolist() == [[-2, 1], [2, -1], [4, 3], [4, 3]]
    assert file.notes == ["Kept row 5 as a point, though it adds up the others"]


@pytest.mark.parametrize("name", ['"Old" Ely', '"Old'])
def test_a_stray_quote_stays_in_its_cell(tmp_path, name):
    content = f'name\tx\ty\n"a\tb"\t1\t2\n{name}\t3\t4\nRye\t5\t6\n"c d"\t7\t8\n'
    file = PointFile(saved(tmp_path, content), ReadOptions())
    assert file.load().points.tolist() == [[1, 2], [3, 4], [5, 6], [7, 8]]
    assert pl.concat(file.frames())["name"].to_list() == ["a\tb", name, "Rye", "c d"]
    assert file.notes == ["Read quotes that enclose no cell as plain text, first in line 3"]
