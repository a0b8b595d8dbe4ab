"""Rank all items for every user with a matrix product and argpartition.

The Go program in this folder sends the sizes, the factors and the rated items to
stdin. The answer is the least CPU time, and the sum of the chosen items' scores.
"""

import sys
import time
from typing import Any

import numpy as np
from numpy.typing import NDArray


def read(dtype: str, rows: int, cols: int) -> NDArray[Any]:
    data = sys.stdin.buffer.read(4 * rows * cols)
    return np.frombuffer(data, dtype).reshape(rows, cols)


def main() -> None:
    users, items, rated_each, rank, top = read("<i4", 1, 5)[0].tolist()
    p, q = read("<f4", users, rank), read("<f4", items, rank)
    rated = read("<i4", users, rated_each).astype(np.intp)
    lists = np.empty((users, top), np.intp)
    least = float("inf")
    for size in [32, 256, 2048] * 5:
        start = time.process_time()
        for first in range(0, users, size):
            block = slice(first, first + size)
            scores = p[block] @ q.T
            np.put_along_axis(scores, rated[block], -np.inf, axis=1)
            best = np.argpartition(scores, -top, axis=1)[:, -top:]
            order = np.argsort(np.take_along_axis(scores, best, axis=1), axis=1)
            lists[block] = np.take_along_axis(best, order[:, ::-1], axis=1)
        least = min(least, time.process_time() - start)
    print(least, np.einsum("uf,utf->", p, q[lists], dtype=np.float64))


if __name__ == "__main__":
    main()
