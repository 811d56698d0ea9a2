"""Putting a report together, and setting it as one HTML page that loads nothing."""

from functools import partial
from importlib.resources import files

from jinja2 import Environment, StrictUndefined

from socialgnn.runs.report import quality_plots, result_plots
from socialgnn.runs.report.canvas import Drawing, drawn
from socialgnn.runs.report.content import Evidence, Plot, Report
from socialgnn.runs.report.neighbourhood import neighbourhood
from socialgnn.runs.report.tables import queries, tables
from socialgnn.runs.report.verdict import verdict

_OF_RESULTS: dict[str, tuple[str, Drawing]] = {
    "training": ("Training the network", partial(quality_plots.curve, "network")),
    "ranker": ("Training the ranker", partial(quality_plots.curve, "ranker")),
    "confusion": ("Which classes are confused", quality_plots.confusion),
    "calibration": ("Can the probabilities be trusted", quality_plots.calibration),
    "degree": ("Quality by degree or size", quality_plots.by_degree),
    "embeddings": ("A map of the embeddings", result_plots.embedding_map),
    "neighbourhood": ("One neighbourhood", neighbourhood),
}
_OF_THE_OUTCOME: dict[str, tuple[str, Drawing]] = {
    "trend": ("The trend over runs", quality_plots.trend),
    "time": ("Time by stage", result_plots.stage_times),
}


def plots_of_results(evidence: Evidence) -> list[Plot]:
    """Those that do not depend on how the publishing goes."""
    return _drawn(_OF_RESULTS, evidence)


def compose(evidence: Evidence, of_results: list[Plot]) -> Report:
    plots = of_results + _drawn(_OF_THE_OUTCOME, evidence)
    return Report(verdict(evidence), tables(evidence), plots, queries(evidence))


def _drawn(drawings: dict[str, tuple[str, Drawing]], evidence: Evidence) -> list[Plot]:
    plots = (drawn(key, title, drawing, evidence) for key, (title, drawing) in drawings.items())
    return [*filter(None, plots)]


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
