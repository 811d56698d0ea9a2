from dataclasses import replace

import pytest
import torch
from torch import nn

from socialgnn.models.trainer import Learner, Schedule, train


class Climber(Learner):
    """Its loss pulls one number up for ever, and validation wants it at `ideal`."""

    def __init__(self, ideal=1.0, handicap=0.0):
        super().__init__()
        self.ideal, self.handicap, self.epochs = ideal, handicap, 0
        self.number = nn.Parameter(torch.rand(()) * 1e-3)

    def losses(self):
        self.epochs += 1
        yield -self.number

    def validation_loss(self):
        return abs(float(self.number) - self.ideal) + self.handicap


SCHEDULE = Schedule(epochs=100, patience=5, learning_rate=0.1, heat=3)


def test_training_stops_early_with_the_best_weights():
    learner = train("", [Climber], SCHEDULE, seed=0)
    assert learner.epochs == 15
    assert float(learner.number) == pytest.approx(1, abs=1e-3)


def test_patience_starts_to_run_out_only_after_the_grace():
    assert train("", [Climber], replace(SCHEDULE, grace=20), seed=0).epochs == 25


def test_averaged_weights_trail_the_latest_and_are_the_ones_kept():
    schedule = replace(SCHEDULE, epochs=40, averaging=4)
    learner = train("", [lambda: Climber(ideal=9)], schedule, seed=0)
    assert float(learner.number) == pytest.approx(4 - 0.3, abs=0.01)


def test_only_the_best_candidate_goes_on():
    loser, winner = Climber(handicap=1), Climber()
    assert train("", [lambda: loser, lambda: winner], SCHEDULE, seed=0) is winner
    assert (loser.epochs, winner.epochs) == (3, 15)


def test_the_seed_decides_and_the_callers_random_numbers_are_untouched():
    before = torch.get_rng_state()
    first, again, other = (float(train("", [Climber], SCHEDULE, seed).number) for seed in (1, 1, 2))
    assert first == again != other
    assert torch.equal(torch.get_rng_state(), before)
