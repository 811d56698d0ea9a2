"""Training a subject's networks, and weighing them by what each adds on validation."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import torch
from scipy import optimize
from torch import Tensor

from socialgnn.diagnostics import Check
from socialgnn.evaluation import Outcomes, estimate
from socialgnn.models.architecture import Architecture
from socialgnn.models.trainer import train
from socialgnn.spreading import spread
from socialgnn.tasks.supervised.labels import Labels
from socialgnn.tasks.supervised.networks import Network
from socialgnn.tasks.supervised.predictors import Predictor
from socialgnn.tasks.supervised.subject import Recipe, Subject
from socialgnn.tasks.warm_start import WarmStart

# In units of one validation example's loss. It keeps few examples from making a favourite.
_PULL_TO_EQUAL = 4
_LEAST_SHARE = 0.05


def train_ensemble(
    subject: Subject, labels: Labels, on_features: Network | None, starts: list[WarmStart | None]
) -> tuple[Predictor, list[Tensor]]:
    """The predictor, named after its weightiest graph network, which comes first, and the
    networks' outputs given the training labels. A model that the job names gets no other's help."""
    recipes = subject.recipes(labels)
    networks: list[Network] = []
    works = [
        partial(_train, subject, labels, recipe, at, starts[at])
        for at, recipe in enumerate(recipes)
    ]
    for architecture, weights, curve in spread(works):
        networks.append(network := subject.network(labels, architecture))
        network.load_state_dict(weights)
        network.eval().requires_grad_(False).curve = curve
    outputs = Predictor("", subject, labels, networks).outputs(labels.fitted)
    shares = _shares(labels, outputs) if len(labels.checked) else np.eye(len(networks))[0]
    if on_features and not subject.job.model.kind and len(labels.checked):
        plain = on_features(labels.fitted, torch.arange(len(labels.truth)))
        mixed = torch.stack(outputs, dim=-1) @ torch.tensor(shares, dtype=torch.float32)
        # A baseline that clearly wins is judged apart, and not under a network's name.
        if not estimate(_outcomes(labels, plain) - _outcomes(labels, mixed)).clearly_positive:
            networks, outputs = [*networks, on_features], [*outputs, plain]
            shares = _shares(labels, outputs)
    lead = int(shares[: len(recipes)].argmax())
    kept = [lead, *(at for at, x in enumerate(shares) if x >= _LEAST_SHARE and at != lead)]
    predictor = Predictor(
        networks[lead].architecture.kind,
        subject,
        labels,
        [networks[at] for at in kept],
        (shares[kept] / shares[kept].sum()).tolist(),
    )
    outputs = [outputs[at] for at in kept]
    return predictor.finished(outputs), outputs


def _train(
    subject: Subject, labels: Labels, recipe: Recipe, place: int, start: WarmStart | None
) -> tuple[Architecture, dict[str, Tensor], list[Check]]:
    """Not the network itself, which holds the graph."""
    model = subject.job.model
    makers: list[Callable[[], Network]] = [
        partial(subject.network, labels, each) for each in subject.architectures(recipe)
    ]
    schedule = recipe.schedule
    if start:
        schedule = replace(schedule, grace=0)
        makers = [
            lambda: start.given_to(subject.network(labels, start.architecture), subject.graph)
        ]
    title = f"Training network {place + 1}" if place else "Training the network"
    seed = (model.seed + place * 7919) % 2**32
    network = train(title, makers, schedule.overruled(model), seed)
    return network.architecture, network.state_dict(), network.curve


def _outcomes(labels: Labels, outputs: Tensor) -> Outcomes:
    target, rows = labels.target, labels.checked
    guesses = target.decide(target.beliefs(outputs[rows]), 0)
    return target.outcomes(guesses, labels.truth[rows]).double().numpy(force=True)


def _shares(labels: Labels, outputs: list[Tensor]) -> np.ndarray:
    """Weights that sum to 1, for the sum of the outputs that has the least loss."""
    stacked = torch.stack([each[labels.checked] for each in outputs], dim=-1).double().nan_to_num()
    truth, count = labels.truth[labels.checked].double(), len(outputs)

    def loss_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
        weights = torch.tensor(point, requires_grad=True)
        with torch.enable_grad():
            loss = labels.target.loss(stacked @ weights, truth) * len(truth)
            loss = loss + _PULL_TO_EQUAL * count * (weights - weights.mean()).square().sum()
        return loss.item(), torch.autograd.grad(loss, weights)[0].numpy(force=True)

    start, bounds = np.full(count, 1 / count), [(1e-6, 10)] * count
    found = optimize.minimize(loss_and_gradient, start, jac=True, bounds=bounds).x
    return np.asarray(found / found.sum())
