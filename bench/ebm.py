"""Fit an explainable boosting machine for accuracy.R.

    python bench/ebm.py LOSS TRAIN.csv TEST.csv PREDICTIONS

It has two outer bags where the default has 14, to save time.
"""

import sys

import numpy as np
import pandas as pd
from interpret import glassbox

loss, train, test, output = sys.argv[1:]
train, test = pd.read_csv(train), pd.read_csv(test)
names = [name for name in train if name not in ("y", "e")]
options = {"outer_bags": 2, "n_jobs": 1}
if loss == "classes":
    model = glassbox.ExplainableBoostingClassifier(**options)
    predicted = model.fit(train[names], train.y).predict_proba(test[names])
else:
    objective = "rmse" if loss == "squared_error" else loss + "_deviance"
    model = glassbox.ExplainableBoostingRegressor(objective=objective, **options)
    model.fit(train[names], train.y / train.get("e", 1), train.get("e"))
    predicted = model.predict(test[names]) * test.get("e", 1)
np.savetxt(output, predicted)
