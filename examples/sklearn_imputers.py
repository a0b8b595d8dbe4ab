"""scikit-learn's imputers as methods of cbirlab's incomplete study."""

# mypy: disable-error-code="import-untyped"
from typing import Any

import numpy as np
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer

IMPUTERS = {"simple": SimpleImputer, "knn": KNNImputer, "iterative": IterativeImputer}


def fit(problem: Any, imputer: str, **options: Any) -> dict[str, Any]:
    table = np.full((problem.users, problem.cells), np.nan)
    table[problem.rows, problem.columns] = problem.values
    table[:, np.isnan(table).all(axis=0)] = 0.5  # an imputer would drop an empty column

    # Given only the filled table, cbirlab clusters it with its own k-means.
    return {"filled": IMPUTERS[imputer](**options).fit_transform(table)}
