"""Sites, matrices and graphs as Python's callers give them."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import coreset_bench as cb
from coreset_bench.model import lookups

TIMES = np.array([[1, 9, np.nan], [2, np.inf, 7], [8, 1, 3], [np.nan, 2, 4]])


def graph(*edges, nodes=4):
    starts, ends, lengths = zip(*edges, strict=True)
    return sparse.coo_array((lengths, (starts, ends)), (nodes, nodes))


def test_indices_are_rows_of_the_sites_in_the_users_order():
    solution = cb.solve([0, 1, 10, 11], 2, sites=[50, 10.25, 0.5, 0.5])
    assert sorted(solution.indices) == [1, 2]
    assert solution.cost == 0.75


def test_a_frame_of_sites_is_matched_by_its_names():
    points = pl.DataFrame({"lon": [10.0, 11.0], "lat": [60.0, 60.0]})
    sites = pl.DataFrame({"name": ["a", "b"], "lat": [10.5, 60.0], "lon": [60.0, 10.5]})
    solution = cb.solve(points, 1, "haversine", sites=sites)
    assert (solution.indices.tolist(), round(solution.cost, 1)) == ([1], 27.8)


@pytest.mark.parametrize(
    "given",
    [
        TIMES,
        TIMES.astype(np.float32),
        np.asfortranarray(TIMES),
        np.ma.masked_invalid(TIMES),
        sparse.csr_array(np.nan_to_num(TIMES, posinf=0)),
        pl.DataFrame(TIMES, ["a", "b", "c"]).fill_nan(None),
        pd.DataFrame(TIMES, list("wxyz"), ["a", "b", "c"]),
    ],
    ids=lambda given: type(given).__name__,
)
def test_a_missing_cell_cannot_be_reached(given):
    solution = cb.solve(given, 2, "matrix", "sum")
    assert (solution.indices.tolist(), solution.cost) == ([0, 1], 6)
    assert solution.labels.tolist() == [0, 0, 1, 1]
    assert solution.predict([[5, 4, 0], [np.nan, np.inf, 1]]).tolist() == [1, -1]


def test_a_frames_sites_go_by_their_names():
    frame = pd.DataFrame(TIMES, columns=["a", "b", "c"]).assign(people=[1, 1, 1, 5])
    solution = cb.solve(frame, 1, "matrix", "sum", weights="people", fixed=["a"], sites=["c"])
    assert (solution.centers.ravel().tolist(), solution.cost) == ([2, 0], 26)


def test_the_shortest_of_parallel_edges_counts_and_a_stored_zero_is_an_edge():
    edges = graph((0, 1, 5), (0, 1, 2), (1, 0, 3), (1, 2, 0), (2, 3, 1), (3, 3, 9))
    assert cb.nearest(edges, [0], "graph")[0].tolist() == [0, 2, 2, 3]


def test_a_directed_path_leads_from_the_row_to_the_site():
    distances, labels = cb.nearest(
        graph((0, 1, 1), (1, 2, 1), (2, 3, 1)), [2], "graph", directed=True
    )
    assert (distances.tolist(), labels.tolist()) == ([2, 1, 0, np.inf], [0, 0, 0, -1])


def test_a_node_of_no_weight_is_still_a_site():
    edges, weights = graph((0, 1, 1), (1, 2, 1), nodes=3), [1, 0, 1]
    assert cb.solve(edges, 1, "graph", weights=weights).indices.tolist() == [1]
    assert cb.solve(edges, 1, "graph", weights=weights, centers="points").cost == 2


def test_a_row_that_no_site_reaches_is_named_unless_it_may_be_left_out():
    edges, keywords = graph((0, 1, 1), (1, 2, 1)), {"sites": [1], "weights": [0, 1, 1, 1]}
    with pytest.raises(cb.InputError, match=r"no site reaches row 3 \(counted"):
        cb.solve(edges, 1, "graph", **keywords)
    solution = cb.solve(edges, 1, "graph", "sum", gamma=0.6, **keywords)
    for each in (solution, pickle.loads(pickle.dumps(solution))):
        assert (each.labels.tolist(), each.outliers.tolist()) == ([0, 0, 0, -1], [0, 0, 0, 1])
    with pytest.raises(cb.InputError, match=r"no site is within 0\.5 of row 2"):
        cb.solve(edges, space="graph", radius=0.5, **keywords)
    with pytest.raises(cb.InputError, match="no 1 site can reach every row"):
        cb.solve(edges, 1, "graph")


@pytest.mark.parametrize(
    ("given", "keywords", "cause"),
    [
        ([[1, -1]], {"space": "matrix"}, r"column 1 \(counted from 0\) is -1"),
        (TIMES, {"space": "matrix", "centers": "points"}, "the columns are the sites"),
        (TIMES, {"space": "matrix", "sites": [3]}, "3 is not a whole number from 0 to 2"),
        (TIMES, {"space": "matrix", "sites": [True, False, True]}, "not a mask"),
        (np.eye(3), {"space": "graph"}, "a graph is a scipy.sparse matrix"),
        (graph((0, 1, -2)), {"space": "graph"}, "from node 0 to 1 is -2"),
        (sparse.coo_array((2, 3)), {"space": "graph"}, "nodes × nodes"),
        (sparse.coo_array((10**8,) * 2), {"space": "graph"}, "up to 20,000,000 nodes"),
        (sparse.coo_array((10**5,) * 2), {"space": "matrix"}, f"{lookups.MAX_CELLS:,} cells"),
        ([[0, 0]], {"sites": [[1, 1]], "centers": "points"}, "either sites or centers"),
        ([[0, 0]], {"sites": [[1, 1, 1]]}, "sites has 3 columns"),
        ([[0, 0]], {"sites": [[95, 0]], "space": "haversine"}, "sites: "),
        ([[0, 0]], {"sites": [[1, 1]], "space": "hyperplane"}, "it has no sites"),
    ],
)
def test_bad_input_is_named(given, keywords, cause):
    with pytest.raises(cb.InputError, match=cause):
        cb.solve(given, 1, **keywords)


def test_a_certificate_holds_only_for_its_own_sites_and_graph(tmp_path):
    edges, proof = graph((0, 1, 1), (1, 2, 1), (2, 3, 4)), tmp_path / "proof.npz"
    cb.solve(edges, 1, "graph", sites=[0, 1]).save_certificate(proof)
    assert cb.verify(proof, edges, sites=[0, 1]).lower_bound == pytest.approx(5)
    with pytest.raises(cb.InputError, match="with sites, and none are given"):
        cb.verify(proof, edges)
    with pytest.raises(cb.InputError, match="other sites"):
        cb.verify(proof, edges, sites=[0, 2])
    with pytest.raises(cb.InputError, match="another graph"):
        cb.verify(proof, graph((0, 1, 1), (1, 2, 1), (2, 3, 1)), sites=[0, 1])


@pytest.mark.parametrize("asked", [{}, {"objective": "sum"}, {"gamma": 0.8}, {"radius": 20}])
def test_a_claim_above_the_optimum_is_refused(asked, tmp_path):
    times, proof = np.random.default_rng(0).integers(100, size=(40, 12)), tmp_path / "proof.npz"
    solution = cb.solve(times, 3, "matrix", **asked)
    solution.save_certificate(proof)
    worse = {"centers": np.array([[0.0]]), "center_rows": np.array([0]), "claim": solution.cost + 1}
    np.savez(proof, **dict(np.load(proof)) | worse)
    with pytest.raises(cb.InputError, match="the certificate is not valid"):
        cb.verify(proof, times)


def test_a_check_says_that_only_the_rows_were_sites(tmp_path):
    star, weights = graph((0, 1, 1), (0, 2, 1), (0, 3, 1)), [0, 1, 1, 1]
    cb.solve(star, 1, "graph", weights=weights, sites=[1, 2, 3]).save_certificate(
        tmp_path / "p.npz"
    )
    assert cb.verify(tmp_path / "p.npz", star, weights=weights).on_points


def test_a_path_as_long_as_the_radius_is_within_it():
    assert (
        cb.solve(
            graph((0, 1, 0.1), (1, 2, 0.2), (0, 3, 0.3)), 1, "graph", sites=[0], radius=0.3
        ).cost
        == 0
    )


@pytest.mark.parametrize("tenths", [3, 5, 7, 10, 13])
def test_coverage_on_a_decimal_grid_is_that_on_whole_numbers(tenths, tmp_path):
    rows, sites = np.split(np.random.default_rng(0).integers(40, size=(220, 2)), [200])
    found = cb.solve(rows / 10, 3, sites=sites / 10, radius=tenths / 10)
    assert found.cost == cb.solve(rows, 3, sites=sites, radius=tenths).cost
    found.save_certificate(tmp_path / "p.npz")
    checked = cb.verify(tmp_path / "p.npz", rows / 10, sites=sites / 10)
    assert checked.cost == checked.lower_bound == found.cost


def test_a_radius_within_the_rounding_of_cosine_is_refused():
    with pytest.raises(cb.InputError, match="lost in the rounding"):
        cb.solve([[1, 1], [3, 3]], 1, "cosine", radius=0)
