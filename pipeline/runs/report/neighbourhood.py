"""A drawing of one node, its links and its results."""

from collections.abc import Collection, Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.typing import ColorType

from socialgnn.graph.build import Graph, Node
from socialgnn.runs.report.canvas import BLUE, GREY, ORANGE, short
from socialgnn.runs.report.content import Evidence
from socialgnn.runs.report.result_plots import class_colours, legend

_NEIGHBOURS, _SUGGESTIONS = 12, 8


def neighbourhood(axes: Axes, evidence: Evidence) -> str | None:
    graph, predictions, label = evidence.graph, evidence.predictions, evidence.job.label
    centre, suggested = (label, evidence.example), {}
    if lists := predictions.lists:
        best = zip(
            lists.targets[centre[1], :_SUGGESTIONS].tolist(), lists.scores[centre[1]], strict=False
        )
        suggested = {(evidence.job.predicted[2], row): score for row, score in best if row >= 0}
    # A follower who is also suggested is drawn once, as a suggestion.
    neighbours = [each for each in graph.neighbours(centre) if each not in suggested]
    ring = [*sorted(neighbours[:_NEIGHBOURS]), *suggested]
    angles = np.pi / 2 + 2 * np.pi * (np.arange(len(ring)) + 0.5) / max(len(ring), 1)
    place = {centre: (0.0, 0.0)} | {
        node: (np.cos(angle), np.sin(angle)) for node, angle in zip(ring, angles, strict=True)
    }
    for pairs, colour, style in (
        (list(_links_among(graph, ring)), "#d5d9df", "-"),
        ([(centre, each) for each in ring if each not in suggested], "#5b6470", "-"),
        ([(centre, each) for each in suggested], ORANGE, "--"),
    ):
        lines = [[place[a], place[b]] for a, b in pairs]
        axes.add_collection(LineCollection(lines, colors=colour, linestyles=style, zorder=1))
    colours, used = class_colours(evidence), {}
    fill: ColorType
    for node, (x, y) in place.items():
        if node in suggested:
            role, fill = "suggested", ORANGE
        elif node[0] != label:
            role, fill = "another label", GREY
        elif colours:
            kind = predictions.classes.iloc[node[1]]
            role, fill = short(kind), colours.get(kind, GREY)
        else:
            role, fill = short(label), BLUE
        used[role] = fill
        axes.plot(x, y, "o", color=fill, markersize=16 if node == centre else 10)
        if node != centre:
            name = short(graph.nodes[node[0]].index[node[1]], 14)
            name = name if node[0] == label else f"{short(node[0], 8)} {name}"
            name += f" ({suggested[node]:.2f})" if node in suggested else ""
            axes.text(
                x * 1.12, y * 1.12, name, ha="left" if x > 0 else "right", va="center", size=7
            )
    legend(axes, list(used.items()))
    axes.set(xlim=(-2, 2), ylim=(-1.2, 1.2))
    axes.set_axis_off()
    shown = "their predicted classes" if colours else "the links among them"
    shown = "its best suggestions, with their scores" if suggested else shown
    return (
        f"{label} {short(predictions.keys[centre[1]], 40)} in the middle, its links, and {shown}."
    )


def _links_among(graph: Graph, nodes: Collection[Node]) -> Iterator[tuple[Node, Node]]:
    rows = {label: [row for of, row in nodes if of == label] for label in graph.nodes}
    for (source, _, target), links in graph.links.items():
        inside = np.isin(links.source, rows[source]) & np.isin(links.target, rows[target])
        for a, b in zip(links.source[inside].tolist(), links.target[inside].tolist(), strict=True):
            yield (source, a), (target, b)
