"""A method that fills holes with column means, and plain scripts that try it out.

cbirlab calls `filled` and `predicted`. Run as a script, this file does the same
experiments with no harness: `means.py cube`, or `means.py FILE filled|predicted`.
"""

import sys
from types import SimpleNamespace
from typing import Any

import numpy as np


def column_means(problem: Any) -> Any:
    sums = np.bincount(problem.columns, problem.values, problem.cells)
    counts = np.bincount(problem.columns, minlength=problem.cells)
    return np.where(counts > 0, sums / np.maximum(counts, 1), problem.values.mean())


def filled(problem: Any) -> dict[str, Any]:
    table = np.tile(column_means(problem), (problem.users, 1))
    table[problem.rows, problem.columns] = problem.values
    return {"filled": table}


def predicted(problem: Any) -> dict[str, Any]:
    means = column_means(problem)
    return {"predict": lambda _, columns: means[columns]}


def trial(method: str, rows: Any, columns: Any, values: Any, hidden: Any) -> float:
    seen = ~hidden
    problem = SimpleNamespace(users=rows.max() + 1, cells=columns.max() + 1, rows=rows[seen], columns=columns[seen], values=values[seen])
    cells = rows[hidden], columns[hidden]
    guesses = filled(problem)["filled"][cells] if method == "filled" else predicted(problem)["predict"](*cells)
    return float(np.sqrt(np.mean((guesses - values[hidden]) ** 2)))


def cube(rng: np.random.Generator) -> list[float]:
    rows, columns = np.indices((180, 180)).reshape(2, -1)
    errors = []
    for tenths in range(1, 10):
        for _ in range(30):
            values = np.clip(rng.random((6, 180)).repeat(30, 0) + rng.uniform(-0.2, 0.2, (180, 180)), 0, 1).ravel()
            errors.append(trial("filled", rows, columns, values, rng.random(len(values)) < tenths / 10))
    return errors


def ratings(rng: np.random.Generator, path: str, method: str) -> list[float]:
    users, items, stars = np.loadtxt(path, delimiter=",", skiprows=1, unpack=True)
    rows, columns = (np.unique(ids, return_inverse=True)[1] for ids in (users, items))
    return [trial(method, rows, columns, (stars - 1) / 4, rng.random(len(rows)) < 0.2) for _ in range(5)]


if __name__ == "__main__":
    generator = np.random.default_rng(1)
    print(np.mean(cube(generator) if sys.argv[1] == "cube" else ratings(generator, *sys.argv[1:])))
