import numpy as np
import pytest
from scipy.spatial.distance import cdist

from embeddings import nearest as neighbours
from embeddings.nearest import nearest


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
@pytest.mark.parametrize(("k", "width"), [(1, 32_768), (40, 32_768), (40, 1100), (300, 200)])
def test_equals_a_full_sort(monkeypatch, metric, k, width):
    monkeypatch.setattr(neighbours, "_CANDIDATES", width)
    points = np.random.default_rng(k).normal(size=(2500, 7)).astype(np.float32)
    own = np.arange(0, 2500, 9)
    rows, scores = nearest(points[own], points, k, metric=metric, exclude=own, jobs=2)
    distances = cdist(points[own], points, "cosine" if metric == "cosine" else "sqeuclidean")
    distances[np.arange(len(own)), own] = np.inf
    expected = np.sort(distances, axis=1)[:, :k]
    np.testing.assert_allclose(np.take_along_axis(distances, rows, axis=1), expected, atol=1e-4)
    np.testing.assert_allclose(1 - scores if metric == "cosine" else scores, expected, atol=1e-4)
    assert np.array_equal(
        rows, nearest(points[own], points, k, metric=metric, exclude=own, jobs=1)[0]
    )


def test_ties_go_to_the_earlier_and_zero_vectors_give_no_nan():
    candidates = np.array([[0, 0], [-1, 0], [2, 0], [1, 0]], np.float32)
    rows, scores = nearest(np.array([[1, 0], [0, 0]], np.float32), candidates, 4)
    assert rows.tolist() == [[2, 3, 0, 1], [0, 1, 2, 3]]
    assert scores.tolist() == [[1, 1, 0, -1], [0, 0, 0, 0]]


def test_k_shrinks_to_the_candidates_left():
    points = np.eye(3, dtype=np.float32)
    assert nearest(points, points, 9, exclude=np.arange(3))[0].tolist() == [[1, 2], [0, 2], [0, 1]]
    assert nearest(points[:0], points, 2)[0].shape == (0, 2)
    assert nearest(points, points[:0], 2)[0].shape == (3, 0)


@pytest.mark.parametrize("metric", ["cosine", "euclidean"])
@pytest.mark.parametrize(("all_rows", "last_row"), [(1e20, 1), (1e-25, 1), (1, 1e4), (1, 1e20)])
def test_numbers_of_any_size(metric, all_rows, last_row):
    points = (all_rows * np.random.default_rng(3).normal(size=(60, 5))).astype(np.float32)
    points[-1] *= last_row
    rows, scores = nearest(points, points, 3, metric=metric, exclude=np.arange(60))
    distances = cdist(points, points, "cosine" if metric == "cosine" else "sqeuclidean")
    np.fill_diagonal(distances, np.inf)
    assert np.array_equal(rows[:-1], np.argsort(distances)[:-1, :3])
    found = 1 - scores if metric == "cosine" else scores
    np.testing.assert_allclose(found, np.sort(distances)[:, :3], rtol=1e-3)
