"""Search a .npy file with faiss's flat index, for the Go program in this folder.

The arguments are the file, cosine or l2, the number of queries and the depth. The
answer is the least CPU time, and each query's neighbours with itself among them.
"""

# mypy: disable-error-code="import-untyped"
import json
import sys
import time
from pathlib import Path

import faiss
import numpy as np


def main() -> None:
    path, ranker = Path(sys.argv[1]), sys.argv[2]
    queries, top = int(sys.argv[3]), int(sys.argv[4])
    if not path.exists():
        rng = np.random.default_rng(1)
        np.save(path, rng.standard_normal((200_000, 256), dtype=np.float32))
    least = float("inf")
    for _ in range(3):
        start = time.process_time()
        vectors = np.load(path)
        if ranker == "cosine":
            faiss.normalize_L2(vectors)
        flat = faiss.IndexFlatIP if ranker == "cosine" else faiss.IndexFlatL2
        index = flat(vectors.shape[1])
        index.add(vectors)
        _, neighbours = index.search(vectors[:queries], top + 1)
        least = min(least, time.process_time() - start)
    print(json.dumps({"seconds": least, "neighbours": neighbours.tolist()}))


if __name__ == "__main__":
    main()
