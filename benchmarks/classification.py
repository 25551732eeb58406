"""The rules on lundin2020's controls and patients, then with the labels shuffled."""

import numpy as np
import pandas as pd
from measure import show

from swirlmc.analysis import classify, write_results
from swirlmc.data import load_dataset, read_lists

SHUFFLES = 20

if __name__ == "__main__":
    lists = load_dataset("lundin2020")
    result = classify(lists, "HC,SZ")
    write_results(result, "out/classification")
    print(result.table().round(3).to_string(index=False), flush=True)

    people, said = result.scores, result.lists.to_frame().drop(columns="group")
    aucs = []
    for seed in range(SHUFFLES):
        groups = np.random.default_rng(seed).permutation(people["group"].to_numpy())
        shuffled = read_lists(said, dict(zip(people["subject"], groups, strict=True)))
        table = classify(shuffled, "HC,SZ", method="map", folds=4, progress=False).table()
        aucs.append(table.set_index("rule")["auc"].drop("majority"))
    for rule, values in pd.DataFrame(aucs).items():
        show(f"Mean AUC over shuffles, {rule} (SE {values.sem():.3f})", values.mean(), most=0.55)
