"""Plots of what a run gave, and of the time that it took."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.lines import Line2D
from matplotlib.typing import ColorType

from socialgnn.runs.report.canvas import BLUE, PALETTE, short
from socialgnn.runs.report.content import Evidence

_POINTS = 3000


def embedding_map(axes: Axes, evidence: Evidence) -> str | None:
    nodes = evidence.sample[:_POINTS]
    points = evidence.predictions.embeddings[nodes].astype(float)
    if not np.isfinite(points).all():
        return None
    points -= points.mean(axis=0)
    variances, directions = np.linalg.eigh(points.T @ points)
    x, y = (points @ directions[:, -2:]).T
    dots: dict[str, Any] = {
        "s": 7 if len(nodes) > 300 else 25,
        "linewidths": 0,
        "alpha": 0.8,
        "rasterized": True,
    }
    if colours := class_colours(evidence):
        classes = evidence.predictions.classes.iloc[nodes]
        axes.scatter(y, x, c=[colours.get(each, (0.8, 0.8, 0.8)) for each in classes], **dots)
        legend(axes, [(short(name), colour) for name, colour in colours.items()])
    else:
        shown = axes.scatter(y, x, c=evidence.degrees[nodes].clip(min=1), norm=LogNorm(), **dots)
        bar = axes.figure.colorbar(shown, label="links", format="%g", shrink=0.8)
        bar.minorticks_off()
    axes.set_axis_off()
    return (
        f"{len(nodes):,} nodes along the two main directions of their embeddings, which hold "
        f"{variances[-2:].sum() / (variances.sum() or 1):.0%} of the variance."
    )


def stage_times(axes: Axes, evidence: Evidence) -> str | None:
    seconds = evidence.outcome.seconds
    axes.bar_label(axes.barh([*seconds], [*seconds.values()], color=BLUE), fmt="%.1f", padding=3)
    axes.invert_yaxis()
    axes.set(xlabel="seconds")
    return f"{sum(seconds.values()):.1f} s in all, before this report."


def class_colours(evidence: Evidence) -> dict[object, ColorType]:
    """For the largest predicted classes, where nodes have one each."""
    if not evidence.predictions.classes.index.equals(evidence.predictions.keys):
        return {}
    return dict(zip(evidence.predictions.class_shares().index, PALETTE, strict=False))


def legend(axes: Axes, entries: list[tuple[str, ColorType]]) -> None:
    marks = [Line2D([], [], marker="o", linestyle="", color=colour) for _, colour in entries]
    names = [name for name, _ in entries]
    axes.legend(marks, names, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=4, fontsize=8)
