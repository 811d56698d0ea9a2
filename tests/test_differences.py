"""What a scoring leaves as it is, and what it writes."""

import numpy as np
import pandas as pd
import pytest

from socialgnn.differences import Same, settle
from socialgnn.predictions import Predictions, RankedLists, Reasons


def results(keys=(1, 2, 3, 4), targets=(2, 3), scores=(0.5, 0.49), mutual=1, via=4, **more):
    """Those of the node 1, whose other nodes have empty lists."""
    keys, angle = pd.Index(keys), more.get("angle", 0)
    row = keys.get_loc(1)
    found, likely = np.full((len(keys), 2), -1), np.zeros((len(keys), 2))
    found[row], likely[row] = keys.get_indexer(targets), scores
    why = Reasons(
        np.zeros(found.shape, np.int32),
        np.full((*found.shape, 3), -1, np.int32),
        np.zeros(found.shape, np.uint8),
        ("popular",),
    )
    why.mutual[row], why.via[row, :, 0] = mutual, keys.get_loc(via)
    values = {name: more.get(name, x) for name, x in [("prediction", "a"), ("confidence", 0.9)]}
    embeddings = np.tile(np.float32([np.cos(angle), np.sin(angle)]), (len(keys), 1))
    lists = RankedLists(found, likely, keys, why)
    return Predictions(pd.DataFrame(values, keys), embeddings, lists, np.zeros(0, np.uint64))


@pytest.mark.parametrize(
    ("change", "written"),
    [
        ({"angle": 0.04, "confidence": 0.904, "scores": (0.52, 0.47)}, []),
        ({"targets": (3, 2)}, []),
        ({"keys": (0, 1, 2, 3, 4)}, []),
        ({"angle": 0.05}, ["embedding"]),
        ({"confidence": 0.91}, ["values"]),
        ({"prediction": "b"}, ["values"]),
        ({"scores": (0.5, 0.46)}, ["suggestions"]),
        ({"targets": (2, 4)}, ["suggestions"]),
        ({"mutual": 2}, ["suggestions"]),
        ({"keys": (1, 2, 3, 5), "via": 5}, ["suggestions"]),
    ],
)
def test_only_what_matters_is_written_and_the_rest_is_saved_as_it_stands(change, written):
    now, live = results(**change), results()
    settle(now, live)
    same, row = Same.between(now, live), now.keys.get_loc(1)
    assert [part for part, kept in vars(same).items() if not kept[row]] == written
    expected = results(**change) if written else live
    pd.testing.assert_frame_equal(now.links(), expected.links())
    assert now.values.loc[1].equals(expected.values.loc[1])


def test_small_moves_do_not_add_up():
    live = results()
    for step in range(1, 20):
        settle(now := results(angle=step / 50), live)
        assert np.arctan2(*now.embeddings[0, ::-1]) > step / 50 - 0.045
        live = now
