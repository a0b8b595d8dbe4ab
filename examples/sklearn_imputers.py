"""Answer cbirlab's incomplete study with one of scikit-learn's imputers."""

# mypy: disable-error-code="import-untyped"
import json
import sys

import numpy as np
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer, SimpleImputer

IMPUTERS = {"simple": SimpleImputer, "knn": KNNImputer, "iterative": IterativeImputer}

for line in sys.stdin:
    request = json.loads(line)
    table = np.full((request["users"], request["cells"]), np.nan)
    table[request["rows"], request["columns"]] = request["values"]
    table[:, np.isnan(table).all(axis=0)] = 0.5  # an imputer would drop an empty column

    options = request["parameters"]
    imputer = IMPUTERS[options.pop("imputer")](**options)
    if "random_state" in imputer.get_params():
        imputer.set_params(random_state=request["seed"])

    # Given only the filled table, cbirlab clusters it with its own k-means.
    filled = imputer.fit_transform(table)
    print(json.dumps({"id": request["id"], "filled": filled.tolist()}), flush=True)
