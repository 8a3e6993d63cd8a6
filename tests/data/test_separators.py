"""Quotes and commas that could part a line in two ways."""

import pytest

from coreset_bench import InputError
from coreset_bench.data import read_points
from support.files import POINTS, saved


def named(names, separator, layout="nxy"):
    rows = [("name", "x", "y"), *((name, *xy) for name, xy in zip(names, POINTS, strict=True))]
    return "".join(
        separator.join(str(row["nxy".index(at)]) for at in layout) + "\n" for row in rows
    )


@pytest.mark.parametrize("separator", "\t,;|")
@pytest.mark.parametrize("layout", ["nxy", "xny", "xyn"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("names", [["a", '"b', "c", 'disc 7"', "e"], ["a", '"', '"', "d", "e"]])
def test_stray_quotes_lose_no_row(tmp_path, separator, layout, end, names):
    path = saved(tmp_path, named(names, separator, layout).replace("\n", end))
    with pytest.raises(InputError, match="quotes: false") as refusal:
        read_points(path)
    assert str(refusal.value).isprintable()
    assert read_points(path, quotes=False).points.tolist() == POINTS


@pytest.mark.parametrize("separator", "\t,;| ")
@pytest.mark.parametrize("layout", ["nxy", "xny", "xyn"])
@pytest.mark.parametrize("name", ['"d', '"Big"d'])
def test_quotes_that_enclose_no_cell_are_text(tmp_path, separator, layout, name):
    path = saved(tmp_path, named(["a", "b", "c", name, "e"], separator, layout))
    assert read_points(path).points.tolist() == POINTS


def test_stray_quotes_in_different_columns(tmp_path):
    path = saved(tmp_path, 'name,x,y,part\n"a,1,2,p\nb,3,4,q 7"\nc,5,6,r\n')
    with pytest.raises(InputError, match="quotes: false"):
        read_points(path)
    assert len(read_points(path, quotes=False).points) == 3


def test_stray_quotes_far_down_are_placed(tmp_path, monkeypatch):
    monkeypatch.setattr("coreset_bench.data.passages.PASSAGE", 30)
    path = saved(tmp_path, "name,x,y\n" + "a,1,2\n" * 300 + '"b,3,4\n' + "c,5,6\n" * 9 + 'd",7,8\n')
    with pytest.raises(InputError, match="lines 302 to 312"):
        read_points(path)
    assert read_points(path, quotes=True).points[300:].tolist() == [[7, 8]]


@pytest.mark.parametrize("note", ["12, High Street, Ely\n5", "a, b\nc, d", "1\n2\n3", "a\n\nb"])
@pytest.mark.parametrize("layout", ["nxy", "xny", "xyn"])
def test_a_cell_of_several_lines_is_read(tmp_path, note, layout):
    path = saved(tmp_path, named(["a", f'"{note}"', "c", "d", "e"], ",", layout))
    assert read_points(path, columns="x,y").points.tolist() == POINTS


@pytest.mark.parametrize(
    ("content", "points"),
    [
        ("7,25\n-1,5\n30,75\n", [[7.25], [-1.5], [30.75]]),
        ("7,25\n4\n", [[7.25], [4]]),
        ("depth\n7,25\n-1,5\n", [[7.25], [-1.5]]),
        ('"7,25"\n"-1,5"\n', [[7.25], [-1.5]]),
        ("7,25 3\n-1,5 4,5\n", [[7.25, 3], [-1.5, 4.5]]),
        ("Ely 7,25\nRye -1,5\n", [[7.25], [-1.5]]),
        ("7,25|3,5\n-1,5|4,5\n", [[7.25, 3.5], [-1.5, 4.5]]),
        ('7,3\n"-1,5",4\n', [[7, 3], [-1.5, 4]]),
        ("7,3,9\n-1,4,2\n", [[7, 3, 9], [-1, 4, 2]]),
        ("x,y\n7,3\n-1,4\n", [[7, 3], [-1, 4]]),
    ],
)
def test_a_decimal_comma_parts_no_cells(tmp_path, content, points):
    assert read_points(saved(tmp_path, content), decimal_comma=True).points.tolist() == points


def test_most_lines_may_be_inside_cells(tmp_path):
    path = saved(tmp_path, "note,x,y\n" + '"a; b\nc; d\ne; f\ng; h",1,2\n' * 40)
    assert read_points(path).points.tolist() == [[1, 2]] * 40


def test_a_comma_in_the_only_heading(tmp_path):
    path = saved(tmp_path, "depth, m\n7,25\n-1,5\n")
    with pytest.raises(InputError, match=r"separator: ;.*separator: ','"):
        read_points(path, decimal_comma=True)
    assert read_points(path, decimal_comma=True, separator=";").points.tolist() == [[7.25], [-1.5]]
