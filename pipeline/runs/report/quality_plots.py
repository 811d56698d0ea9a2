"""Plots of how the model trained, and of where it is right."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from socialgnn.runs.report.canvas import BLUE, GREY, ORANGE, short
from socialgnn.runs.report.content import Evidence
from socialgnn.text import words

_FEWEST_IN_BAR = 10
_BY_DEGREE = {
    "link_prediction": ("links that the node had", "recall"),
    "node_regression": ("links that the node had", "1 - squared error"),
    "edge_classification": ("links of the lesser end", "accuracy"),
    "graph_classification": ("members", "accuracy"),
    "embedding": ("links that the node had", "AUC"),
}


def curve(trained: str, axes: Axes, evidence: Evidence) -> str | None:
    checks = evidence.diagnostics.curves.get(trained)
    if not checks:
        return None
    epochs = [each.epoch for each in checks]
    axes.plot(epochs, [each.training for each in checks], ".-", color=GREY, label="training")
    axes.plot(epochs, [each.validation for each in checks], ".-", color=BLUE, label="validation")
    kept = min(checks, key=lambda each: each.validation).epoch
    axes.axvline(kept, color=ORANGE, linestyle=":", label="weights kept")
    axes.set(xlabel="epoch", ylabel="loss")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend()
    if evidence.record.evaluation.validation is None:
        return "Lower is better. There is no validation part, so both lines are of training data."
    return f"Lower is better. The weights are those of epoch {kept}, when validation was best."


def confusion(axes: Axes, evidence: Evidence) -> str | None:
    matrix = evidence.diagnostics.confusion
    if matrix is None:
        return None
    counts, names = np.array(matrix.counts), [short(each) for each in matrix.classes]
    shares = counts / counts.sum(axis=1, keepdims=True).clip(min=1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto", interpolation="none")
    for (row, column), count in np.ndenumerate(counts):
        if count:
            colour = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, f"{count:,}", ha="center", va="center", color=colour, size=8)
    axes.set_xticks(range(len(names)), names, rotation=30, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="predicted", ylabel="true")
    return f"Examples of the {evidence.diagnostics.part} part. Those off the diagonal are mistakes."


def calibration(axes: Axes, evidence: Evidence) -> str | None:
    bins = evidence.diagnostics.calibration
    if not bins:
        return None
    predicted, observed = [each.predicted for each in bins], [each.observed for each in bins]
    ends = [min(predicted + observed), max(predicted + observed)]
    axes.plot(ends, ends, "--", color=GREY, label="perfect")
    axes.plot(predicted, observed, "o-", color=BLUE, label="this model")
    axes.set(xlabel="stated probability", ylabel="share that was right")
    axes.legend()
    return (
        f"Each point is about {bins[0].count:,} predictions of the {evidence.diagnostics.part} "
        "part. Below the dashed line the model is too sure."
    )


def by_degree(axes: Axes, evidence: Evidence) -> str | None:
    bands = evidence.diagnostics.by_degree
    # A bar for a handful of nodes would be noise, and the tallest.
    bands = [each for each in bands if each.count >= _FEWEST_IN_BAR] or bands
    if not bands:
        return None
    places, names = np.arange(len(bands)), list(bands[0].scores)
    for name, shift, colour in zip(names, (-0.2, 0.2), (BLUE, GREY), strict=False):
        scores = [each.scores[name] for each in bands]
        axes.bar(places + shift, scores, 0.4, color=colour, label=words(name))
    spans = [
        f"{each.least}-{each.most}" if each.most > each.least else f"{each.least}" for each in bands
    ]
    axes.set_xticks(
        places, [f"{span}\n({each.count:,})" for span, each in zip(spans, bands, strict=True)]
    )
    size, metric = _BY_DEGREE.get(evidence.job.task.kind, ("links that the node had", "accuracy"))
    axes.set(
        xlabel=f"{size} (examples)",
        ylabel="F1" if "micro_f1" in evidence.outcome.metrics else metric,
    )
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    return f"On the {evidence.diagnostics.part} part, beside the best baseline on validation data."


def trend(axes: Axes, evidence: Evidence) -> str | None:
    metric = (evidence.record.headline or [""])[0]
    runs = [(run, line) for run in evidence.past if (line := run.headline) and line[0] == metric]
    if not runs:
        return None
    axes.plot([line[1] for _, line in runs], "o-", color=BLUE, label="the run")
    axes.plot([line[3] for _, line in runs], ".-", color=GREY, label="its best baseline")
    held = {at: line[1] for at, (run, line) in enumerate(runs) if run.findings.reasons}
    if held:
        axes.plot([*held], [*held.values()], "X", color=ORANGE, markersize=11, label="held back")
    places = range(len(runs) - 1, -1, -(len(runs) // 6 + 1))
    axes.set_xticks(places, [runs[at][0].reading.time.strftime("%d %b\n%H:%M") for at in places])
    axes.set(ylabel=words(metric), xlim=(-0.5, len(runs) - 0.5))
    scores = [score for _, line in runs for score in (line[1], line[3])]
    axes.set_ylim(min(0, *scores), max(0.01, *scores) * 1.1)
    axes.legend()
    if len(runs) == 1:
        return "This is the job's first training run. Later ones will line up beside it."
    return f"The last {len(runs)} training runs, each on its own test part. Times are in UTC."
