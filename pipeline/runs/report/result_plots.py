"""Plots of what a run gave, and of the time that it took."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm
from matplotlib.lines import Line2D
from matplotlib.typing import ColorType

from socialgnn.runs.report.canvas import BLUE, GREY, ORANGE, PALETTE, short
from socialgnn.runs.report.content import Evidence

_POINTS = 3000
_NEIGHBOURS, _SUGGESTIONS = 12, 8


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
    if colours := _class_colours(evidence):
        classes = evidence.predictions.values["prediction"].iloc[nodes]
        axes.scatter(y, x, c=[colours.get(each, (0.8, 0.8, 0.8)) for each in classes], **dots)
        _legend(axes, [(short(name), colour) for name, colour in colours.items()])
    else:
        shown = axes.scatter(y, x, c=evidence.degrees[nodes].clip(min=1), norm=LogNorm(), **dots)
        bar = axes.figure.colorbar(shown, label="links", format="%g", shrink=0.8)
        bar.minorticks_off()
    axes.set_axis_off()
    return (
        f"{len(nodes):,} nodes along the two main directions of their embeddings, which hold "
        f"{variances[-2:].sum() / (variances.sum() or 1):.0%} of the variance."
    )


def neighbourhood(axes: Axes, evidence: Evidence) -> str | None:
    centre, predictions = evidence.example, evidence.predictions
    label = evidence.job.label
    pairs = evidence.graph.pairs(label)
    around = np.unique(pairs[(pairs == centre).any(axis=1)])
    neighbours = around[around != centre][:_NEIGHBOURS].tolist()
    suggested = {}
    if lists := predictions.lists:
        best = zip(
            lists.targets[centre, :_SUGGESTIONS].tolist(), lists.scores[centre], strict=False
        )
        suggested = {target: score for target, score in best if target >= 0}
    # A follower who is also suggested is drawn once, as a suggestion.
    neighbours = [each for each in neighbours if each not in suggested]
    ring = [*neighbours, *suggested]
    angles = np.pi / 2 + 2 * np.pi * (np.arange(len(ring)) + 0.5) / max(len(ring), 1)
    place = {centre: (0.0, 0.0)} | {
        node: (np.cos(angle), np.sin(angle)) for node, angle in zip(ring, angles, strict=True)
    }
    among = pairs[np.isin(pairs, list(place)).all(axis=1)].tolist()
    among = [(a, b) for a, b in among if not (centre in (a, b) and suggested.keys() & {a, b})]
    for own, colour in ((False, "#d5d9df"), (True, "#5b6470")):
        lines = [[place[a], place[b]] for a, b in among if (centre in (a, b)) == own]
        axes.add_collection(LineCollection(lines, colors=colour, linewidths=0.9, zorder=1))
    dashes = [[place[centre], place[each]] for each in suggested]
    axes.add_collection(LineCollection(dashes, colors=ORANGE, linestyles="--", zorder=1))
    colours, used = _class_colours(evidence), {}
    for node, (x, y) in place.items():
        name = short(predictions.keys[node], 12)
        if colours:
            kind = predictions.values["prediction"].iloc[node]
            role, fill = short(kind), colours.get(kind, GREY)
        else:
            role, fill = ("suggested", ORANGE) if node in suggested else ("linked", BLUE)
        used[role] = fill
        axes.plot(x, y, "o", color=fill, markersize=16 if node == centre else 10)
        if node != centre:
            score = f" ({suggested[node]:.2f})" if node in suggested else ""
            side = "left" if x > 0 else "right"
            axes.text(x * 1.12, y * 1.12, name + score, ha=side, va="center", size=8)
    _legend(axes, list(used.items()))
    axes.set(xlim=(-1.8, 1.8), ylim=(-1.2, 1.2))
    axes.set_axis_off()
    shown = "its best suggestions, with their scores" if suggested else "their predicted classes"
    return f"{label} {short(predictions.keys[centre], 40)} in the middle, its links, and {shown}."


def stage_times(axes: Axes, evidence: Evidence) -> str | None:
    seconds = evidence.outcome.seconds
    axes.bar_label(axes.barh([*seconds], [*seconds.values()], color=BLUE), fmt="%.1f", padding=3)
    axes.invert_yaxis()
    axes.set(xlabel="seconds")
    return f"{sum(seconds.values()):.1f} s in all, before this report."


def _class_colours(evidence: Evidence) -> dict[object, ColorType]:
    """For the largest predicted classes."""
    return dict(zip(evidence.predictions.class_shares().index, PALETTE, strict=False))


def _legend(axes: Axes, entries: list[tuple[str, ColorType]]) -> None:
    marks = [Line2D([], [], marker="o", linestyle="", color=colour) for _, colour in entries]
    axes.legend(marks, [name for name, _ in entries], loc="center left", bbox_to_anchor=(1, 0.5))
