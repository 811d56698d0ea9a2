"""Nodes' properties as dense columns, the way that a user of scikit-learn makes them."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import MultiLabelBinarizer, normalize, scale

_TAG_COLUMNS = 128


def holds_tags(values: pd.Series) -> bool:
    return isinstance(values.dropna().iloc[0], list)


def feature_matrix(properties: pd.DataFrame) -> NDArray[np.float32]:
    """[nodes, columns], with no columns if there are no properties."""
    blocks = [_columns(values) for _, values in properties.items()]
    return np.hstack([np.empty((len(properties), 0)), *blocks], dtype=np.float32)


def _columns(values: pd.Series) -> NDArray[np.float64]:
    if holds_tags(values):
        tags = [each if isinstance(each, list) else [] for each in values]
        members = MultiLabelBinarizer(sparse_output=True).fit_transform(tags).astype(np.float32)
        return normalize(TruncatedSVD(_TAG_COLUMNS, random_state=0).fit_transform(members))
    if not pd.api.types.is_numeric_dtype(values):
        return pd.get_dummies(values).to_numpy(float)
    # The inverse sine tames skewed counts as a logarithm would, and takes any sign.
    return np.nan_to_num(scale(np.arcsinh(values.to_numpy(float))))[:, None]
