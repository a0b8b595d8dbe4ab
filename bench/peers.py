"""Fit scikit-learn's and faiss's k-means on request, on one thread.

The Go program in this folder starts this script. The first line of output names
the libraries. After that each line of input, a request in JSON, gets one line
in answer: the CPU seconds of the fit, and its centres.
"""

import json
import sys
import time
from dataclasses import dataclass

import faiss
import numpy as np
import sklearn
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_info, threadpool_limits

Array = NDArray[np.floating]


@dataclass(frozen=True)
class Request:
    path: str  # the matrix, as little-endian float32, row by row
    cols: int
    k: int
    restarts: int
    max_iter: int
    seed: int
    algorithm: str  # lloyd, elkan or faiss
    dtype: str


def fit(x: Array, r: Request) -> Array:
    if r.algorithm == "faiss":
        # faiss has no test of convergence, so it keeps its own 25 iterations.
        # It is made to use every row, as the others do.
        model = faiss.Kmeans(
            r.cols,
            r.k,
            nredo=r.restarts,
            seed=r.seed,
            min_points_per_centroid=1,
            max_points_per_centroid=len(x),
        )
        model.train(x)
        return np.asarray(model.centroids)
    estimator = KMeans(
        r.k,
        n_init=r.restarts,
        max_iter=r.max_iter,
        algorithm=r.algorithm,
        random_state=r.seed,
    )
    return np.asarray(estimator.fit(x).cluster_centers_)


def describe() -> str:
    blas = {
        f"{lib['internal_api']} {lib['version']} ({lib.get('architecture')})"
        for lib in threadpool_info()
        if lib["user_api"] == "blas"
    }
    names = [f"scikit-learn {sklearn.__version__}", f"faiss {faiss.__version__}"]
    return ", ".join(names + sorted(blas))


def main() -> None:
    faiss.omp_set_num_threads(1)
    print(json.dumps(describe()), flush=True)
    with threadpool_limits(1):
        for line in sys.stdin:
            request = Request(**json.loads(line))
            cells = np.fromfile(request.path, dtype="<f4")
            x = cells.reshape(-1, request.cols).astype(request.dtype)
            start = time.process_time()
            centres = fit(x, request)
            seconds = time.process_time() - start
            answer = {"seconds": seconds, "centres": centres.ravel().tolist()}
            print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
