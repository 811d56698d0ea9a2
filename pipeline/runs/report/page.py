"""Putting a report together, and setting it as one HTML page that loads nothing."""

from functools import partial
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from socialgnn.runs.report import quality_plots, result_plots
from socialgnn.runs.report.canvas import Drawing, drawn
from socialgnn.runs.report.content import Evidence, Report
from socialgnn.runs.report.neighbourhood import neighbourhood
from socialgnn.runs.report.tables import queries, tables
from socialgnn.runs.report.verdict import verdict

_PLOTS: dict[str, tuple[str, Drawing]] = {
    "training": ("Training the network", partial(quality_plots.curve, "network")),
    "ranker": ("Training the ranker", partial(quality_plots.curve, "ranker")),
    "confusion": ("Which classes are confused", quality_plots.confusion),
    "calibration": ("Can the probabilities be trusted", quality_plots.calibration),
    "degree": ("Quality by degree or size", quality_plots.by_degree),
    "embeddings": ("A map of the embeddings", result_plots.embedding_map),
    "neighbourhood": ("One neighbourhood", neighbourhood),
    "trend": ("The trend over runs", quality_plots.trend),
    "time": ("Time by stage", result_plots.stage_times),
}


def compose(evidence: Evidence) -> Report:
    plots = (drawn(key, title, drawing, evidence) for key, (title, drawing) in _PLOTS.items())
    return Report(verdict(evidence), tables(evidence), [*filter(None, plots)], queries(evidence))


def html(report: Report, evidence: Evidence) -> str:
    source = files(__package__).joinpath("page.html").read_text("utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(source)
    return template.render(
        **vars(report),
        outcome=evidence.outcome,
        read_at=evidence.reading.time,
        settings=evidence.job.model_dump_json(indent=2, exclude_none=True),
        versions=evidence.record.versions,
    )
