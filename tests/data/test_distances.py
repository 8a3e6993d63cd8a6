"""Matrices and edge lists, as people save them."""

import numpy as np
import polars as pl
import pytest
import xlsxwriter

from coreset_bench.data import ReadOptions
from coreset_bench.data.beside import Beside, open_source, read_listed
from coreset_bench.errors import InputError
from coreset_bench.registry import load_registry

MATRIX, GRAPH = map(load_registry().space, ["matrix", "graph"])
TABLE = [[1.5, 9, np.inf], [2, np.inf, 7]]


def opened(folder, text, space=MATRIX, rows=None, **options):
    (folder / "d.csv").write_text(text.replace("|", "\n"))
    if rows:
        (folder / "rows.csv").write_text(rows.replace("|", "\n"))
    beside = rows and Beside("rows", str(folder / "rows.csv"))
    return open_source(folder / "d.csv", ReadOptions(**options, as_flags=True), space, beside)


def contents(source):
    return source.frame[source.key].to_list(), source.sites.to_list(), source.load().points.tolist()


@pytest.mark.parametrize(
    "text",
    [
        ",A,B,C|p,1.5,9,|q,2,inf,7",
        "town,A,B,C,|p,1.5,9,,|q,2,,7,",
        "town,A,B,C|p,1.5,9,NA|q,2,#N/A,7",
        "town,region,A,B,C|p,north,1.5,9,-|q,south,2,∞,7",
        "Drive times|town;A;B;C|p;1,5;9;|q;2;;7",
        "origin,destination,minutes|p,A,1.5|p,B,9|q,A,2|q,C,7",
        "minutes,To,From,mode|1.5,A,p,car|9,B,p,car|2,A,q,car|7,C,q,car|7,C,q,car",
        ",origin,destination,minutes|0,p,A,1.5|1,p,B,9|2,q,A,2|3,q,C,7",
        "p,A,1.5|p,B,9|q,A,2|q,C,7|q,B,",
    ],
)
def test_wide_and_long_give_one_table(text, tmp_path):
    assert contents(opened(tmp_path, text)) == (["p", "q"], ["A", "B", "C"], TABLE)


@pytest.mark.parametrize(
    "text",
    [
        ",10,20,30|7,1.5,9,|8,2,,7",
        "zip,10,20,30|7,1.5,9,|8,2,,7",
        "from,to,km|8,30,7|7,20,9|7,10,1.5|8,10,2",
    ],
)
def test_names_may_be_numbers(text, tmp_path):
    assert contents(opened(tmp_path, text)) == (["7", "8"], ["10", "20", "30"], TABLE)


def test_typed_formats_give_the_same(tmp_path):
    frame = pl.DataFrame({"id": [7, 8], "A": [1.5, 2], "B": [9, None], "C": [np.nan, 7]})
    frame.write_parquet(tmp_path / "d.parquet")
    with xlsxwriter.Workbook(tmp_path / "d.xlsx") as book:
        frame.fill_nan(None).write_excel(book)
    for name in ("d.parquet", "d.xlsx"):
        source = open_source(tmp_path / name, ReadOptions(), MATRIX)
        assert contents(source) == (["7", "8"], ["A", "B", "C"], TABLE)
    np.save(tmp_path / "d.npy", TABLE)
    assert contents(open_source(tmp_path / "d.npy", ReadOptions(), MATRIX))[2] == TABLE


def test_a_site_that_only_late_rows_reach_is_kept(tmp_path):
    text = "name,A,B|" + "".join(f"r{row},5,|" for row in range(150)) + "last,,3"
    assert contents(opened(tmp_path, text))[2][-1] == [np.inf, 3]


@pytest.mark.parametrize("text", [",A,B|A,-,4|B,5,-", "from,to,km|A,B,4|B,A,5"])
def test_a_place_is_at_its_own_site(text, tmp_path):
    rows, sites, table = contents(source := opened(tmp_path, text))
    assert [table[rows.index(name)][sites.index(name)] for name in "AB"] == [0, 0]
    assert "at 0 from the site of its own name" in source.notes[-1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (",A,B|p,1,-1", "column 'B' holds -1"),
        (",A,B|p,1,2|q,3,closed", "data row 2, column 'B' holds 'closed'"),
        (',A,B|p,1,2|q,3,"1,200"', "thousands separators"),
        ("p,1,2,4|q,3,5,1", "could name the sites"),
        ("0,1,2,3|1,0,5,6|2,5,0,7|3,6,7,0", "could name the sites"),
        ("X,A,B,C|4,1,2,3|5,3,4,5", "could name the rows or be a site"),
        ("1,2,5|1,3,6|2,3,7", "--layout long or --layout wide"),
        ("name,A,B,population|p,1,2,300", "--columns A,B"),
        ("town,a,b,people|p,1,2,300", "'people' is not named like a site"),
        ("town,Ash,Elm,pupils|p,1,2,300", "'pupils' is not named like a site"),
        ("customer,site,minutes|1,2,40|2,1,35|3,1,5|3,2,7", "--no-zero-diagonal"),
        ("from,to,speed|p,A,50|p,B,80", "'speed' is not named like a distance"),
        ("town,A,B,C|p,0:10,0:40,0:30|q,0:35,0:12,0:30", "0:30"),
        ("tract,name,A,B|1,x,10,40|2,y,35,12", "--layout wide"),
        (",A,B|p,1,2|q,3,4|Total,4,6", "--skip-last 1"),
        (",A,B,Total|p,1,2,3", "looks like totals"),
        (",A,B,C|A,0,1,2|B,,0,3|C,,,0", "one direction only"),
        ("from,to,km|A,B,1|A,C,2|A,D,4|B,C,3|B,D,4|C,D,5", "one direction only"),
        ("from,to,km|p,Ash,1|q,ASH,2", "'Ash' and 'ASH' look like one place"),
        ("from,to,km|p,A,1|p,A,2", "given twice, and differs"),
        ("from,to,km|p,A,1|,B,2", "data row 2, column 'from' is empty"),
        ("from,to,km,time|p,A,1,2|p,B,2,3", "--columns ROW,SITE,DISTANCE"),
    ],
)
def test_what_could_be_misread_is_refused(text, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        opened(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        "from,to,length|1,2,4|2,10,1.5|1,2,6",
        "1 2 4|2 10 1.5",
        "name,length,target,source|High St,4,2,1|Low Rd,1.5,10,2",
        "source,target,weight|1,2,4|2,10,1.5|10,10,3",
    ],
)
def test_edges(text, tmp_path):
    source = opened(tmp_path, text, GRAPH)
    assert source.sites.to_list() == ["1", "2", "10"]
    assert source.load().edges.toarray().tolist() == [[0, 4, 0], [0, 0, 1.5], [0, 0, 0]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3 2 1|1 2 4|2 3 5", "numbers of nodes and edges"),
        ("A,B|B,C", "a header or an edge"),
        ("u,v,length,time|1,2,3,4", "--columns FROM,TO,LENGTH"),
        ("id,from,to|1,5,6|2,6,7", "--columns FROM,TO,LENGTH"),
        (",A,B|A,0,1|B,1,0", "--columns FROM,TO,LENGTH"),
    ],
)
def test_what_may_be_no_list_of_edges_is_refused(text, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        opened(tmp_path, text, GRAPH)


def test_a_file_of_rows_picks_and_weighs_them(tmp_path):
    rows = "id,node,people|1,c,5|2,a,7|3,c,1"
    data = opened(tmp_path, "a,b,1|b,c,2", GRAPH, rows, weight="people").load()
    assert (data.points.ravel().tolist(), data.weights.tolist()) == ([2, 0, 2], [5, 7, 1])


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("C|A", [2, 0]),
        ("depot|C|A", [2, 0]),
        ("rent,depot|5,C|6,A", [2, 0]),
        ("depot|C|a", "has 'a', which is not among"),
        ("first,second|A,B|B,C", "could both hold the names"),
    ],
)
def test_a_file_of_sites_names_them(text, found, tmp_path):
    source = opened(tmp_path, ",A,B,C|p,1,2,3")
    (tmp_path / "sites.csv").write_text(text.replace("|", "\n"))
    beside = Beside("sites", str(tmp_path / "sites.csv"))
    if isinstance(found, list):
        assert read_listed(beside, source, MATRIX).points.ravel().tolist() == found
    else:
        with pytest.raises(InputError, match=found):
            read_listed(beside, source, MATRIX)


@pytest.mark.parametrize("other", ["CAFÉ", "Café.", "Cafe\u0301", "\uff23afé", "Café\u200b"])
def test_a_place_under_two_spellings_is_not_taken_for_two(other, tmp_path):
    text = f"from,to,km|Mill,Café,1|{other},Quay,2"
    with pytest.raises(InputError, match=r"look like one place.*--exact-names"):
        opened(tmp_path, text, GRAPH)
    assert len(opened(tmp_path, text, GRAPH, exact_names=True).sites) == 4


@pytest.mark.parametrize(("is_zero", "first"), [(True, [0, 40]), (False, [np.inf, 40])])
def test_the_user_says_if_a_number_names_one_place(is_zero, first, tmp_path):
    source = opened(tmp_path, "from,to,km|1,2,40|2,1,35|3,1,5", zero_diagonal=is_zero)
    assert contents(source)[2][0] == first


def test_words_for_no_way_are_reported(tmp_path):
    assert (
        "'#N/A' to mean that there is no way" in opened(tmp_path, ",A,B|p,1,#N/A|q,2,3").notes[-1]
    )


def test_three_chosen_columns_of_whole_numbers_could_be_either_form(tmp_path):
    text = "town,A,B,C,D|p,1,2,3,4|q,5,6,7,8"
    with pytest.raises(InputError, match="'A', 'B', 'C' could be pairs"):
        opened(tmp_path, text, columns="A,B,C")
    source = opened(tmp_path, text, columns="A,B,C", layout="wide")
    assert contents(source)[2] == [[1, 2, 3], [5, 6, 7]]


def test_a_mistyped_first_name_is_not_taken_for_a_heading(tmp_path):
    source, listed = opened(tmp_path, ",A,B,C|p,1,2,3"), tmp_path / "sites.csv"
    listed.write_text("AA\nB\nC\n")
    with pytest.raises(InputError, match=r"'AA' is not among.*--sites-columns AA"):
        read_listed(Beside("sites", str(listed)), source, MATRIX)
    assert len(read_listed(Beside("sites", str(listed), "AA"), source, MATRIX).points) == 2
