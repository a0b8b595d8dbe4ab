"""Answer cbirlab's mmm study with faiss's inverted file (IVF), by cosine."""

# mypy: disable-error-code="import-untyped"
from typing import Protocol

import faiss
import numpy as np
from numpy.typing import NDArray


class Problem(Protocol):
    """The parts of the problem that this method reads."""

    features: NDArray[np.float32]
    queries: NDArray[np.int32]
    top: int
    seed: int


def fit(problem: Problem, lists: int = 64, probes: int = 4) -> dict[str, object]:
    """Divide the images into lists by k-means, and search the nearest lists."""
    vectors = np.array(problem.features, dtype=np.float32)
    faiss.normalize_L2(vectors)
    width = vectors.shape[1]
    centres = faiss.IndexFlatIP(width)
    index = faiss.IndexIVFFlat(centres, width, lists, faiss.METRIC_INNER_PRODUCT)
    index.cp.seed = problem.seed % 2**31
    index.train(vectors)
    index.add(vectors)
    index.nprobe = min(probes, lists)

    queries = vectors[problem.queries]
    _, found = index.search(queries, problem.top + 1)
    rankings = [
        row[(row != query) & (row >= 0)][: problem.top].tolist()
        for query, row in zip(problem.queries, found, strict=True)
    ]
    # From each image's list and the lists that each query reads, cbirlab works out
    # the cost, and checks that no ranking holds an image from another list.
    return {
        "shards": centres.search(vectors, 1)[1][:, 0],
        "reads": centres.search(queries, index.nprobe)[1],
        "rankings": rankings,
    }
