"""The look of the plots, and their way into a page."""

import warnings
from base64 import b64encode
from collections.abc import Callable
from io import BytesIO

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from socialgnn.runs.report.content import Evidence, Plot
from socialgnn.text import plain

BLUE, ORANGE, GREY = "#2f6fb2", "#d9731a", "#98a1ad"
PALETTE = matplotlib.color_sequences["tab10"]

Drawing = Callable[[Axes, Evidence], str | None]
"""Draws, and returns the caption, or None if there is nothing to draw."""

_STYLE = {
    # Text stays text, for the browser to set in any script, and `$` is no formula.
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "legend.frameon": False,
}


def drawn(key: str, title: str, drawing: Drawing, evidence: Evidence) -> Plot | None:
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(5.4, 3.6), layout="tight")
        caption = drawing(figure.add_subplot(), evidence)
        if caption is None:
            return None
        image = BytesIO()
        figure.savefig(image, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    encoded = b64encode(image.getvalue()).decode()
    return Plot(key, title, caption, f"data:image/svg+xml;base64,{encoded}")


def short(value: object, length: int = 16) -> str:
    """A user's key or class, as a label that fits."""
    text = plain(str(value))
    return text if len(text) <= length else text[: length - 1] + "…"
