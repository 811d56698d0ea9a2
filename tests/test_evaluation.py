import numpy as np
import pytest

from socialgnn.evaluation import evaluate


def judged(network, baseline, named=False, count=400):
    def outcomes(share):
        return (np.arange(count) < share * count).astype(float)

    validation = {"gcn": outcomes(network), "rule": outcomes(baseline)}
    # The test part says the opposite, and must not be heard.
    test = {"gcn": {"accuracy": 1 - network}, "rule": {"accuracy": 1 - baseline}}
    return evaluate("gcn", named, validation, outcomes(0.1), test, {}, [])


def test_a_baseline_that_clearly_wins_is_the_predictor():
    result = judged(0.5, 0.75)
    assert (result.predictor, result.metrics) == ("rule", {"accuracy": 0.25})
    assert "rule clearly beat gcn" in result.notes[0]


def test_a_named_model_stays_and_its_loss_is_reported():
    result = judged(0.5, 0.75, named=True)
    assert result.predictor == "gcn"
    assert result.validation.lift.mean == pytest.approx(-0.25)
    assert "gcn stays" in result.notes[0]


@pytest.mark.parametrize(("baseline", "count"), [(0.505, 400), (0.75, 4)])
def test_a_lead_within_noise_changes_nothing(baseline, count):
    assert judged(0.5, baseline, count=count).predictor == "gcn"
