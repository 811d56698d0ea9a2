"""What the manual shows is what the product does."""

import re
from pathlib import Path

import pytest

import socialgnn
from tests.commands import job_file
from tests.networks import put

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


def test_every_example_query_is_shown():
    examples = [each.read_text() for each in ROOT.glob("queries/examples/*.cypher")]
    assert sorted(blocks("docs/queries.md", "cypher")) == sorted(examples)


def test_every_job_that_is_shown_is_valid(tmp_path):
    texts = [each.read_text() for each in ROOT.glob("examples/*.toml")]
    texts += blocks("README.md", "toml") + blocks("docs/jobs.md", "toml")
    names = {socialgnn.read_job(job_file(tmp_path, text)).name for text in texts}
    assert names == {each.stem for each in ROOT.glob("examples/*.toml")}


def test_the_python_example_runs(db, capsys):
    put(db)
    (example,) = blocks("docs/commands.md", "python")
    exec(example, {})
    assert capsys.readouterr().out.startswith("published")


def test_the_signals_example_runs(capsys):
    exec(*blocks("docs/signals.md", "python"), {})
    assert capsys.readouterr().out.startswith("[2. 3. 2. 3. 3. 1.]\n[ 8.  6.  7. 12.  4.  9.]")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [each for each in targets if not (page.parent / each).exists()] == []
