"""Matrix factorisation by alternating least squares, as a cbirlab method.

A rating is the mean of all ratings, plus an offset of the user, plus an offset of
the item, plus the dot product of their factors.
"""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Numbers = NDArray[np.float64]


class Problem(Protocol):
    """User rows[i] gave item columns[i] the rating values[i], from 0 to 1."""

    users: int
    cells: int  # the number of items
    rows: Ids
    columns: Ids
    values: Numbers


def by_owner(owners: Ids, count: int) -> list[Ids]:
    """Return the positions of each user's, or each item's, ratings."""
    ends = np.cumsum(np.bincount(owners, minlength=count))
    return list(np.split(np.argsort(owners, kind="stable"), ends[:-1]))


def solve(
    groups: list[Ids], others: Ids, fixed: Numbers, y: Numbers, reg: float
) -> Numbers:
    """Fit one side by ridge regression on the other. Column 0 holds the offsets."""
    table = np.column_stack([np.ones(len(y)), fixed[others, 1:], y - fixed[others, 0]])
    products = np.stack([(part := table[group]).T @ part for group in groups])
    ridge = reg * np.eye(fixed.shape[1])
    return np.linalg.solve(products[:, :-1, :-1] + ridge, products[:, :-1, -1:])[..., 0]


def fit(
    problem: Problem, rank: int = 10, reg: float = 3.0, steps: int = 10
) -> dict[str, Callable[[Ids, Ids], Numbers]]:
    mean = float(problem.values.mean())
    y = problem.values - mean
    users = by_owner(problem.rows, problem.users)
    items = by_owner(problem.columns, problem.cells)
    q = np.random.default_rng(0).normal(0, 0.1, (problem.cells, 1 + rank))
    for _ in range(steps):
        p = solve(users, problem.columns, q, y, reg)
        q = solve(items, problem.rows, p, y, reg)

    def predict(rows: Ids, columns: Ids) -> Numbers:
        dots = np.einsum("ij,ij->i", p[rows, 1:], q[columns, 1:])
        return np.asarray(mean + p[rows, 0] + q[columns, 0] + dots)

    return {"predict": predict}
