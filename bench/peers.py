"""Time other tools on request, for the Go program in this folder.

The first line of output names the libraries. After that each line of input, which
is a function's name and arguments in JSON, gets that function's result in answer.
"""

# mypy: disable-error-code="import-untyped"
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import faiss
import numpy as np
import pandas as pd
import scipy.sparse
import sklearn
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_info, threadpool_limits

Answer = dict[str, Any]


def least_time(runs: int, work: Callable[[], Any]) -> tuple[float, Any]:
    """Return the least CPU seconds of some runs of the work, and its result."""
    least, result = float("inf"), None
    for _ in range(runs):
        start = time.process_time()
        result = work()
        least = min(least, time.process_time() - start)
    return least, result


def kmeans(path: str, cols: int, k: int, restarts: int, max_iter: int, seed: int, form: str, runs: int) -> Answer:
    """Fit k-means. The form is an algorithm (lloyd, elkan or faiss) and a type."""
    algorithm, dtype = form.split()
    x = np.fromfile(path, "<f4").reshape(-1, cols).astype(dtype)

    def fit() -> Any:
        if algorithm != "faiss":
            return KMeans(k, n_init=restarts, max_iter=max_iter, algorithm=algorithm, random_state=seed).fit(x).cluster_centers_
        # faiss has no test of convergence, so it keeps its own 25 iterations.
        # It is made to use every row, as the others do.
        model = faiss.Kmeans(cols, k, nredo=restarts, seed=seed, min_points_per_centroid=1, max_points_per_centroid=len(x))
        model.train(x)
        return model.centroids

    seconds, centres = least_time(runs, fit)
    return {"seconds": seconds, "centres": centres.ravel().tolist()}


def ranking(p_path: str, q_path: str, rated_path: str, rank: int, top: int) -> Answer:
    """List each user's best unrated items, at the best of three block sizes."""
    p, q = (np.fromfile(path, "<f4").reshape(-1, rank) for path in (p_path, q_path))
    rated = np.fromfile(rated_path, "<i4").reshape(len(p), -1).astype(np.intp)
    lists = np.empty((len(p), top), np.intp)

    def time_blocks(size: int) -> float:
        def fill_lists() -> None:
            for first in range(0, len(p), size):
                block = slice(first, first + size)
                scores = p[block] @ q.T
                np.put_along_axis(scores, rated[block], -np.inf, axis=1)
                best = np.argpartition(scores, -top, axis=1)[:, -top:]
                order = np.argsort(np.take_along_axis(scores, best, axis=1), axis=1)
                lists[block] = np.take_along_axis(best, order[:, ::-1], axis=1)

        return least_time(5, fill_lists)[0]

    seconds = min(time_blocks(size) for size in (32, 256, 2048))
    return {"seconds": seconds, "total": np.einsum("uf,utf->", p, q[lists], dtype=np.float64)}


def search(path: str, ranker: str, queries: int, top: int) -> Answer:
    """Find the neighbours of the first rows of a file, which is written if need be."""
    if not Path(path).exists():
        np.save(path, np.random.default_rng(1).standard_normal((200_000, 256), dtype=np.float32))

    def load_and_search() -> Any:
        vectors = np.load(path)
        if ranker == "cosine":
            faiss.normalize_L2(vectors)
        flat = faiss.IndexFlatIP if ranker == "cosine" else faiss.IndexFlatL2
        index = flat(vectors.shape[1])
        index.add(vectors)
        return index.search(vectors[:queries], top + 1)[1]  # a row finds itself too

    seconds, neighbours = least_time(3, load_and_search)
    return {"seconds": seconds, "neighbours": neighbours.tolist()}


def files(path: str, ids: str) -> Answer:
    """Write a million shuffled ratings, and read them into a sparse matrix."""
    count, rng = 1_000_000, np.random.default_rng(1)
    cells = rng.choice(20 * count, count, replace=False)
    written = pd.DataFrame({"userId": 1 + cells // 4000, "movieId": 1 + cells % 4000})
    if ids == "text":
        written = "A00" + (written * 7919).astype(str)
    written["rating"] = rng.integers(1, 11, count) / 2
    written["timestamp"] = rng.integers(900_000_000, 1_000_000_000, count)
    parquet = path.endswith(".parquet")
    if parquet:
        written.to_parquet(path)
    else:
        written.to_csv(path, index=False)

    def parse() -> Any:
        return pd.read_parquet(path, use_threads=False) if parquet else pd.read_csv(path)

    def read() -> Any:
        table = parse()
        users, items = (pd.factorize(table[name], sort=True)[0] for name in ("userId", "movieId"))
        return scipy.sparse.csr_matrix((table["rating"].to_numpy("float32"), (users, items)))

    seconds, matrix = least_time(5, read)
    return {"seconds": seconds, "parsing": least_time(5, parse)[0], "ratings": matrix.nnz}


def versions() -> str:
    libraries = [f"{module.__name__} {module.__version__}" for module in (np, sklearn, faiss, pd)]
    blas = {f"{lib['internal_api']} {lib['version']} ({lib.get('architecture')})" for lib in threadpool_info() if lib["user_api"] == "blas"}
    return ", ".join(libraries + sorted(blas))


def main() -> None:
    functions: dict[str, Callable[..., Answer]] = {"kmeans": kmeans, "ranking": ranking, "search": search, "files": files}
    faiss.omp_set_num_threads(1)
    print(json.dumps({"versions": versions(), "executable": sys.executable}), flush=True)
    with threadpool_limits(1):
        for line in sys.stdin:
            name, args = json.loads(line)
            print(json.dumps(functions[name](*args)), flush=True)


if __name__ == "__main__":
    main()
