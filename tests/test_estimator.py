import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import cdist
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    parametrize_with_checks,
)

from coreset_bench import InputError, KCenter, KMeans, KMedoids, solve


@parametrize_with_checks([KCenter(3, params={"work": 0.02}), KMeans(3), KMedoids(3)])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_a_fit_sets_outliers_aside():
    points = np.array([[0], [2], [10], [11], [1000]])
    model = KCenter(2, gamma=0.8).fit(points)
    assert (model.radius_, model.lower_bound_) == pytest.approx((1, 1))
    assert model.outliers_.tolist() == [False, False, False, False, True]
    assert model.predict(points).tolist() == model.labels_.tolist()
    assert model.transform(points) == pytest.approx(np.abs(points - model.cluster_centers_.T))


def test_scikit_learns_check_of_column_names():
    check_dataframe_column_names_consistency("KCenter", KCenter(3, params={"work": 0.02}))


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize("others", [{}, {"town": ["Ely", "Rye"], "staff": [4, 9]}])
@pytest.mark.parametrize(
    "settings", [{"space": "haversine"}, {"space": "weighted", "params": {"base": "haversine"}}]
)
def test_places_are_found_by_name(library, others, settings):
    frame = library.DataFrame({**others, "lon": [100.0, 102.0], "lat": [60.0, 60.0]})
    expected = solve(frame, 1, "haversine")
    model = KCenter(1, **settings).fit(frame, sample_weight=[1, 1])
    assert model.radius_ == pytest.approx(expected.cost) == pytest.approx(55.6, abs=0.01)
    assert model.cluster_centers_ == pytest.approx(expected.centers)
    assert model.transform(frame)[:, 0] == pytest.approx(expected.distances)


@pytest.mark.filterwarnings("ignore:X (does not have valid|has) feature names")
def test_places_in_a_frame_and_in_an_array():
    frame = pd.DataFrame({"lon": [10.0, 60.0], "lat": [60.0, 10.0]})
    model = KCenter(2, space="haversine").fit(frame)
    for places in (frame, frame.to_numpy()):
        assert model.predict(places).tolist() == model.labels_.tolist()
    model.fit(frame[["lat", "lon"]].to_numpy())
    assert model.predict(frame).tolist() == model.labels_.tolist()
    with pytest.raises(InputError, match="x may be the longitude"):
        model.fit(frame.set_axis(["x", "y"], axis=1))


@pytest.mark.parametrize(
    ("model", "metric", "total"),
    [
        (KCenter(params={"work": 0.01}), "euclidean", np.max),
        (KMeans(), "sqeuclidean", np.sum),
        (KMeans(space="cosine", effort=2), "cosine", np.sum),
        (KMeans(space="weighted", params={"base": "cosine"}), "cosine", np.sum),
        (KMedoids(space="l1"), "cityblock", np.sum),
    ],
)
def test_a_grid_search_goes_by_the_cost(model, metric, total):
    rng = np.random.default_rng(0)
    points = 9 * np.eye(14)[rng.integers(3, size=90)] + rng.normal(size=(90, 14))
    best = GridSearchCV(model, {"n_clusters": [1, 3, 2]}, cv=2).fit(points).best_estimator_
    cost = total(cdist(points, best.cluster_centers_, metric).min(axis=1))
    assert (best.n_clusters, best.score(points)) == (3, pytest.approx(-cost))
    assert (best.radius_ if total is np.max else best.inertia_) == pytest.approx(cost)


def test_medoids_are_named_by_their_rows():
    points = np.random.default_rng(0).integers(4, size=(50, 2))
    model = KMedoids(3).fit(points, sample_weight=np.arange(50) >= 25)
    assert model.medoid_indices_.min() >= 25
    assert (points[model.medoid_indices_] == model.cluster_centers_).all()
