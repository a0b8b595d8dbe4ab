"""Writes the files in formats/ with the tools that users save theirs with.

Run it in this folder. It needs numpy, scipy, pandas, pyarrow and openpyxl.
"""

import datetime
import decimal
import uuid

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.io
import scipy.sparse

# Each file named ratings-* holds these.
long = pd.DataFrame({"user": [2, 2, 7, 7, 10], "item": [1, 3, 2, 4, 1], "rating": [2.5, 0, -1, 3, 1]})
wide = long.pivot(index="user", columns="item", values="rating").rename(columns=str)
for codec in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]:
    table = pa.Table.from_pandas(long).replace_schema_metadata()
    pq.write_table(table, f"formats/ratings-{codec}.parquet", compression=codec, store_schema=False)
long.iloc[[4, 1, 3, 0, 2]].astype("float32").to_parquet("formats/ratings-shuffled.parquet", row_group_size=2, data_page_version="2.0")
wide.rename_axis("respondent").to_parquet("formats/ratings-wide.parquet")
wide.set_axis(pd.RangeIndex(101, 107, 2, name="user")).to_parquet("formats/range-index.parquet")
long.to_json("formats/ratings-long.jsonl", orient="records", lines=True)
wide.reset_index().to_json("formats/ratings-wide.jsonl", orient="records", lines=True)
long.to_excel("formats/ratings-long.xlsx")
scipy.io.mmwrite("formats/ratings-sparse.mtx", scipy.sparse.coo_matrix((long.rating, (long.user - 1, long.item - 1))))

book = openpyxl.Workbook()
book.create_sheet("Old").append(["user", "item", "rating"])
book["Old"].sheet_state = "hidden"
sheet = book.create_sheet("Survey")
for row in [["Films, March"], [], ["User", 1, 2, 3, 4], [2, 2.5, None, 0], [7, None, -1, None, "3"], [" 10", 1]]:
    sheet.append(row)
sheet["B4"].number_format = "0"  # it shows 3
book.save("formats/ratings-wide.xlsx")

when = datetime.datetime(2024, 1, 31, 9, 30, 0, 500000, tzinfo=datetime.UTC)
types = pa.table({
    "image": ["a", "b"],
    "unsigned": pa.array([2**32 - 1, None], pa.uint32()),
    "half": pa.array(np.array([0.5, -2], "float16")),
    "single": pa.array([0.1, float("nan")], pa.float32()),
    "decimal": [decimal.Decimal("-12.50"), None],
    "flag": [True, False],
    "day": [when.date(), None],
    "time": [when, None],
    "uuid": pa.array([uuid.UUID(int=1).bytes, None], pa.uuid()),
    "struct": [{"x": 1}, None],
    "list": [[1, None], []],
})
pq.write_table(types, "formats/types.parquet", store_schema=False)
pq.write_table(types.select(["image", "time"]), "formats/spark-time.parquet", use_deprecated_int96_timestamps=True, store_schema=False)

# Each file named vectors-* holds these.
vectors = np.array([[1, -2, 0], [100, 3, -4]])
for kind in ["<f2", "<f4", ">f4", "<f8", "<i1", ">i8"]:
    np.save(f"formats/vectors-{kind[1:]}{'-big' * (kind[0] == '>')}.npy", vectors.astype(kind))
np.save("formats/vectors-fortran.npy", np.asfortranarray(vectors, "float32"))
np.hstack([np.full((2, 1), 3, "<i4").view("<f4"), vectors.astype("<f4")]).tofile("formats/vectors-texmex.fvecs")
np.savetxt("formats/vectors-savetxt.txt", vectors)
pd.DataFrame(vectors).to_csv("formats/vectors-pandas.csv", index=False)
images = pd.DataFrame({"image": ["a", "b"], "database": ["d", "d"], "embedding": list(vectors.astype("float32"))})
images.to_parquet("formats/images.parquet")
images.to_json("formats/images.jsonl", orient="records", lines=True)
images.to_csv("formats/images.csv", index=False)
