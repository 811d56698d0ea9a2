"""Load scikit-learn's handwritten digits as graphs of pixels, for digits.toml.

The images are by E. Alpaydin and C. Kaynak (1998). Every fifth is left without its digit.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits

import socialgnn


def load(most: int | None = None) -> None:
    digits = load_digits()
    images = digits.images[:most]
    image, row, column = np.nonzero(images)
    pixels = pd.DataFrame({"row": row, "column": column, "ink": images[image, row, column]})
    # Rows are 16 apart, so that the last pixel of one does not touch the first of the next.
    pixels["id"] = ids = image * 256 + row * 16 + column
    known = pd.DataFrame({"id": range(len(images)), "digit": digits.target[:most]}, dtype="Int64")
    known.loc[::5, "digit"] = None
    steps = pd.concat(pd.DataFrame({"source": ids, "target": ids + each}) for each in (1, 16))
    parts = pd.DataFrame({"source": ids, "target": image})
    with TemporaryDirectory() as folder:

        def saved(table: pd.DataFrame, name: str) -> Path:
            table.to_parquet(path := Path(folder, f"{name}.parquet"), index=False)
            return path

        socialgnn.load(nodes=saved(known, "images"), label="Image")
        touching = saved(steps[steps["target"].isin(ids)], "touching")
        socialgnn.load(nodes=saved(pixels, "pixels"), edges=touching, label="Pixel", type="TOUCHES")
        socialgnn.load(
            edges=saved(parts, "parts"), type="PART_OF", source_label="Pixel", target_label="Image"
        )


if __name__ == "__main__":
    load()
