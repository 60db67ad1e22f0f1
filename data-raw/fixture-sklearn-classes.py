"""Writes a line for each leaf. fixture-sklearn-classes.R runs this."""

import csv
import itertools
import pathlib
import sys

import numpy as np
import sklearn
from sklearn.tree import DecisionTreeClassifier

# max_depth, min_samples_leaf and class_weight
SETTINGS = [(2, 1, None), (4, 10, None), (3, 5, "balanced")]


def leaves(x, y, **settings):
    """Each leaf's first row (from 1), its size and its probabilities."""
    tree = DecisionTreeClassifier(**settings).fit(x, y)
    _, first, sizes = np.unique(tree.apply(x), return_index=True, return_counts=True)
    shares = tree.predict_proba(x[first])
    return sorted(
        (int(row) + 1, int(size), " ".join(f"{p:.12g}" for p in own))
        for row, size, own in zip(first, sizes, shares)
    )


print(f"# scikit-learn {sklearn.__version__}; classes are in the order of their bytes")
out = csv.writer(sys.stdout, lineterminator="\n")
out.writerow(
    ["data", "criterion", "max_depth", "min_samples_leaf", "balanced", "row", "n", "shares"]
)
for path in sorted(pathlib.Path(sys.argv[1]).glob("*.csv")):
    with path.open() as file:
        rows = list(csv.DictReader(file))
    y = np.array([row.pop("y") for row in rows])
    x = np.array([list(row.values()) for row in rows], dtype=float)
    for criterion, (depth, least, weight) in itertools.product(["gini", "entropy"], SETTINGS):
        trees = [
            leaves(
                x,
                y,
                criterion=criterion,
                max_depth=depth,
                min_samples_leaf=least,
                class_weight=weight,
                random_state=seed,
            )
            for seed in range(40)
        ]
        if all(tree == trees[0] for tree in trees):
            case = [path.stem, criterion, depth, least, str(weight is not None).upper()]
            out.writerows(case + list(leaf) for leaf in trees[0])
