"""Options that are numbered must not pass as points, and points must not be taken for them. All simulated."""

import numpy as np
import pytest
from scipy.special import expit

from mdtlab import InputError
from tests.files.helpers import gives, read, refused


def sheet(cells, extra=()):
    header = ["id", *(f"Q{i + 1}" for i in range(len(cells[0]) - len(extra))), *extra]
    return [header, *([f"s{a:02}", *row] for a, row in enumerate(np.asarray(cells).tolist()))]


def options(rng, n, k, m):
    knows = 1.2 * rng.normal(size=(n, 1)) + rng.normal(0.3, 0.8, k) + rng.logistic(size=(n, k)) > 0
    return np.where(knows, rng.integers(1, m + 1, k), rng.integers(1, m + 1, (n, k)))


def points(rng, n, k, most):
    return rng.binomial(most, expit(rng.normal(size=(n, 1)) + rng.normal(0.3, 0.7, (n, k))))


def passes(cells):
    try:
        return np.array_equal(read(sheet(cells)).scores, cells)
    except InputError as error:
        assert "If they are options, give key=" in str(error)
        return False


@pytest.mark.parametrize(("n", "k", "m"), [(5, 10, 4), (8, 6, 5), (12, 8, 4), (25, 5, 5)])
def test_in_a_small_class_options_are_not_taken_for_points(n, k, m):
    rng = np.random.default_rng(n)
    assert not any(passes(options(rng, n, k, m)) for _ in range(12))


@pytest.mark.parametrize(
    ("n", "low", "most"), [(8, 0, 2), (10, 0, 3), (12, 0, [1, 2, 5, 4, 3, 1, 2, 6]), (15, 0, 4), (20, 1, 3)]
)
def test_partial_credit_is_read_unasked(n, low, most):
    rng = np.random.default_rng(n)
    assert all(passes(low + points(rng, n, 8, most)) for _ in range(12))


def test_three_examinees_cannot_show_which_it_is():
    cells = [[2, 4, 1, 3], [2, 4, 3, 3], [1, 4, 1, 2]]
    refused(sheet(cells), "row 2, column 'Q1' on, the items hold 1 to 4.*key=False")
    gives(sheet(cells), cells, key=False)
    gives(sheet(cells), [[1, 1, 1, 1], [1, 1, 0, 1], [0, 1, 1, 0]], key="2413")


@pytest.mark.parametrize(("name", "most"), [("Essay", 5), ("Q9", 20)])
def test_an_item_marked_by_hand_does_not_hide_the_options(name, most):
    rng = np.random.default_rng(0)
    refused(sheet(np.hstack([options(rng, 15, 8, 4), points(rng, 15, 1, most)]), [name]), "hold 1 to 4.*key=")
