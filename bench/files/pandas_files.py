"""Writes ratings to the file named first, and prints the CPU seconds that pandas
takes to parse it, the seconds to make a sparse matrix of it too, and their count."""

import sys
import time

import numpy as np
import pandas as pd
import scipy.sparse

path, count, ids = sys.argv[1], int(sys.argv[2]), sys.argv[3]
rng = np.random.default_rng(1)
cells = rng.choice(20 * count, count, replace=False)
table = pd.DataFrame({"userId": 1 + cells // 4000, "movieId": 1 + cells % 4000})
if ids == "text":
    table = "A00" + (table * 7919).astype(str)
table["rating"] = rng.integers(1, 11, count) / 2
table["timestamp"] = rng.integers(900_000_000, 1_000_000_000, count)
parquet = path.endswith(".parquet")
if parquet:
    table.to_parquet(path)
else:
    table.to_csv(path, index=False)

parse = whole = float("inf")
for _ in range(5):
    start = time.process_time()
    table = pd.read_parquet(path, use_threads=False) if parquet else pd.read_csv(path)
    parse = min(parse, time.process_time() - start)
    users, items = (pd.factorize(table[name], sort=True)[0] for name in ("userId", "movieId"))
    matrix = scipy.sparse.csr_matrix((table["rating"].to_numpy("float32"), (users, items)))
    whole = min(whole, time.process_time() - start)
print(parse, whole, matrix.nnz)
