"""Prefect's UI and the report, in a real browser."""

import json
import os
import re
import signal
from pathlib import Path

from playwright.sync_api import expect

from socialgnn.servers.prefect_server import EmbeddedPrefect
from tests.commands import JOB, job_file, processes_in, serving
from tests.networks import planted, put
from tests.prefect_api import PrefectApi
from tests.stored import one

CLASS_JOB = JOB.replace('"link_prediction"\ntop_k = 5', '"node_classification"\ntarget = "group"')
AWKWARD = {"red": "<b>x</b> a|b *c*", "blue": "=1+1 [d](e) $f$ 青", None: None}


def test_a_run_from_the_form_completes_with_its_artifacts_and_report(db, page, tmp_path):
    net = planted(400)
    net.node_columns["group"] = [AWKWARD[each] for each in net.node_columns["group"]]
    put(db, net)
    text = CLASS_JOB.replace('key = "id"', 'key = "id"\nfeatures = { city = "category" }')
    with serving(tmp_path, job_file(tmp_path, text)) as process:
        server = EmbeddedPrefect()
        prefect = PrefectApi(server.url, server.password)
        printed = (tmp_path / "serve.log").read_text()
        assert str(server.password_file) in printed
        page.goto(re.search(r"Prefect's UI: (\S+),", printed)[1])
        page.locator("input[type=password]").fill(f"admin:{server.password}")
        page.keyboard.press("Enter")
        page.get_by_role("link", name="Deployments").click()
        page.get_by_role("link", name="friends", exact=True).click()
        page.get_by_role("button", name="Run", exact=True).click()
        page.get_by_role("menuitem", name="Custom run").click()
        expect(page.get_by_text("Dry run")).to_be_visible()
        expect(page.get_by_text("Numbers in an embedding.")).to_be_visible()
        expect(page.get_by_text('"city": "category"')).to_be_visible()
        page.get_by_label("Embedding size").fill("12")
        page.get_by_role("button", name="Submit").click()
        page.get_by_role("link", name="View run").click()
        expect(page.get_by_text("Completed").first).to_be_visible(timeout=120_000)

        (run,) = prefect.runs("friends")
        assert prefect.ended(run)["name"] == "Completed"
        settings = json.loads(one(db, "MATCH (run:GnnRun) RETURN run.settings"))
        assert settings["model"]["embedding_size"] == 12
        assert one(db, "MATCH (n:User {id: 0}) RETURN size(n.friends_embedding)") == 12
        page.reload()
        page.get_by_role("tab", name="Artifacts").click()
        for name in ("verdict", "scores", "data", "samples", "plots", "cypher"):
            expect(page.get_by_text(f"friends-{name}")).to_be_visible()
        expect(page.get_by_text("Training the network: kept epoch")).to_be_visible()
        artifacts = {each["key"]: each for each in prefect.of(run, "artifacts")}
        page.goto(f"{server.url}/v2/artifacts/artifact/{artifacts['friends-samples']['id']}")
        for name in filter(None, AWKWARD.values()):
            expect(page.get_by_role("cell", name=name, exact=True).first).to_be_visible()

        (report,) = Path(os.environ["SOCIALGNN_HOME"]).rglob("report.html")
        shown = [printed, report.read_text(), prefect.logs(run), json.dumps([run, artifacts])]
        for secret in (db.address.password, server.password):
            assert secret not in "".join(shown)
        # As a terminal sends Ctrl-C.
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(60) == 0
    assert not processes_in(tmp_path / "home")
    assert "Traceback" not in (tmp_path / "serve.log").read_text()

    page.goto("about:blank")
    page.faults.clear()
    page.goto(report.as_uri())
    expect(page.locator("h1")).to_have_text("friends: Published")
    expect(page.locator("#samples")).to_contain_text(AWKWARD["red"])
    widths = page.locator("img").evaluate_all("all => all.map(each => each.naturalWidth)")
    assert len(widths) == 8
    assert all(widths)
    assert page.faults == []
