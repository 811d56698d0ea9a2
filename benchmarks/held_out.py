"""The part of a graph that never enters the database, and how well it was predicted."""

import numpy as np
import pandas as pd

from socialgnn.database.connection import Database

_CALIBRATION_BINS = 15
_NODES_SCORED = 3000


def hold_out_labels(nodes: pd.DataFrame, seed: int) -> pd.Series:
    """Blank the published test part's labels, or else a fifth of them, and return those."""
    if "split" in nodes:
        held = nodes["split"] == "test"
    else:
        held = np.random.default_rng(seed).permutation(len(nodes)) < len(nodes) / 5
    truth = nodes[held].set_index("id")["label"]
    nodes.loc[held, "label"] = ""
    return truth


def hold_out_pairs(
    edges: pd.DataFrame, seed: int, directed: bool = False
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows that stay, and the last tenth of the distinct pairs: by time, or else shuffled.

    A directed pair goes from `low` to `high`, and its reverse is another pair.
    """
    ends = edges[["source", "target"]].to_numpy(np.int64)
    ends = ends if directed else np.sort(ends, axis=1)
    rows = pd.DataFrame(ends, columns=["low", "high"])
    rows["time"] = edges["time"].astype(float) if "time" in edges else 0.0
    pairs = rows[rows["low"] != rows["high"]].groupby(["low", "high"], as_index=False).min()
    pairs = pairs.sample(frac=1, random_state=seed).sort_values("time", kind="stable")
    held = pairs.iloc[int(len(pairs) * 0.9) :]
    stays = ~pd.MultiIndex.from_arrays(ends.T).isin(pd.MultiIndex.from_frame(held[["low", "high"]]))
    # Nor does anything stay that happened after the first held-out pair was made.
    return edges[stays & (rows["time"] <= held["time"].min())], held


def judged_classes(database: Database, name: str, truth: pd.Series) -> pd.DataFrame:
    """For each held-out node: its `prediction`, its `confidence`, and whether it is `right`."""
    rows = database.read(
        f"MATCH (n:{name}) RETURN toString(n.id) AS id, "
        f"toString(n.{name}_prediction) AS prediction, n.{name}_confidence AS confidence"
    )
    judged = pd.DataFrame(rows).set_index("id").loc[truth.index]
    # Cypher and Python spell booleans differently.
    return judged.assign(right=judged["prediction"].str.lower() == truth.str.lower())


def accuracy(database: Database, name: str, truth: pd.Series) -> float:
    return float(judged_classes(database, name, truth)["right"].mean())


def roc_auc(judged: pd.DataFrame, truth: pd.Series) -> float:
    """For two classes, where the confidence in one gives that in the other."""
    from sklearn.metrics import roc_auc_score

    positive, confidence = truth.max(), judged["confidence"]
    says_positive = judged["right"] == (truth == positive)
    return float(roc_auc_score(truth == positive, confidence.where(says_positive, 1 - confidence)))


def calibration_error(judged: pd.DataFrame) -> float:
    """The gap between confidence and accuracy in bins of equal width, weighted by their nodes."""
    bins = np.ceil(judged["confidence"] * _CALIBRATION_BINS)
    gaps = (judged["confidence"] - judged["right"]).groupby(bins).sum()
    return float(gaps.abs().sum() / len(judged))


def recall(
    database: Database, name: str, held: pd.DataFrame, seed: int, directed: bool = False
) -> float:
    partners: dict[int, set[int]] = {}
    for low, high in zip(held["low"], held["high"], strict=True):
        partners.setdefault(low, set()).add(high)
        if not directed:
            partners.setdefault(high, set()).add(low)
    sample = np.random.default_rng(seed).permutation(sorted(partners))[:_NODES_SCORED].tolist()
    rows = database.read(
        f"MATCH (n:{name}) WHERE n.id IN $ids "
        f"RETURN n.id AS id, [(n)-[:PREDICTED_{name.upper()}]->(other) | other.id] AS suggested",
        ids=sample,
    )
    found = [
        len(partners[row["id"]] & {*row["suggested"]}) / len(partners[row["id"]]) for row in rows
    ]
    return float(np.mean(found))
