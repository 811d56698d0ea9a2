"""Both jobs by Neo4j Graph Data Science: FastRP into logistic regression.

These recipes did best on held-out data, ahead of its GraphSAGE. It has no directed link
prediction, so it does a directed job as an undirected one.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from benchmarks.peers.client import Client, do_the_job
from socialgnn import LinkPrediction, NodeClassification

# The free edition allows four.
_THREADS = {"concurrency": min(os.cpu_count() or 1, 4)}
_FEW_LABELS = 1000
_LINKS = "gds.beta.pipeline.linkPrediction"
_CLASSES = "gds.beta.pipeline.nodeClassification"


def links(client: Client, task: LinkPrediction) -> None:
    job, seed = client.job, {"randomSeed": client.job.model.seed}
    with client.stage("features"):
        features = _store_features(client, client.nodes()) if job.nodes[0].features else []
    with _projected(client, {job.label: {"properties": features}}):
        with client.stage("train"):
            _link_pipeline(client, features)
            training = {
                "pipeline": "pipeline",
                "modelName": "model",
                "targetRelationshipType": job.relationships[0].type,
            }
            _call(client, f"{_LINKS}.train", "graph", training | seed | _THREADS)
        with client.stage("predict"):
            search = {"sampleRate": 0.3, "topK": 25, "initialSampler": "randomWalk"}
            into = {"modelName": "model", "mutateRelationshipType": "FOUND"}
            _call(client, f"{_LINKS}.predict.mutate", "graph", search | into | _THREADS)
        with client.stage("publish"):
            client.run(
                f"""
                CALL gds.graph.relationshipProperty.stream('graph', 'probability', ['FOUND'])
                YIELD sourceNodeId AS source, targetNodeId AS target, propertyValue
                WITH source, target, max(propertyValue) AS score ORDER BY score DESC
                WITH source, collect([target, score])[..$most] AS best
                CALL (source, best) {{
                  MATCH (n) WHERE id(n) = source
                  UNWIND range(0, size(best) - 1) AS place
                  MATCH (other) WHERE id(other) = best[place][0]
                  CREATE (n)-[:{job.output("relationship")}
                    {{rank: place + 1, score: best[place][1]}}]->(other)
                }} IN TRANSACTIONS OF 2000 ROWS
                """,
                most=task.top_k,
            )
            _write_embedding(client)


def _link_pipeline(client: Client, features: list[str]) -> None:
    seed = {"randomSeed": client.job.model.seed}
    near = {"embeddingDimension": 256, "iterationWeights": [1.0], "normalizationStrength": -0.5}
    far = {"embeddingDimension": 128, "iterationWeights": [0.0, 1.0, 1.0]}
    logarithm = {"nodeProperties": ["degree"], "scaler": {"type": "log", "offset": 1.0}}
    _call(client, f"{_LINKS}.create", "pipeline")
    for name, (procedure, settings) in {
        "near": ("fastRP", near | seed),
        "far": ("fastRP", far | seed),
        "degree": ("degree", {}),
        "log_degree": ("scaleProperties", logarithm),
    }.items():
        step = settings | {"mutateProperty": name}
        _call(client, f"{_LINKS}.addNodeProperty", "pipeline", procedure, step)
    cosines = [("cosine", name) for name in (*features, "near", "far")]
    for kind, name in [*cosines, ("hadamard", "log_degree"), ("l2", "log_degree")]:
        _call(client, f"{_LINKS}.addFeature", "pipeline", kind, {"nodeProperties": [name]})
    split = {
        "testFraction": 0.1,
        "trainFraction": 0.1,
        "validationFolds": 2,
        "negativeSamplingRatio": 5.0,
    }
    _call(client, f"{_LINKS}.configureSplit", "pipeline", split)
    # Its own stopping rule ends too early. This scores as 200 epochs at 0.1 do, in less time.
    regression = {"learningRate": 0.5, "minEpochs": 60, "maxEpochs": 60, "batchSize": 2000}
    _call(client, f"{_LINKS}.addLogisticRegression", "pipeline", regression)


def classes(client: Client, task: NodeClassification) -> None:
    job, seed = client.job, {"randomSeed": client.job.model.seed}
    known, code = f"{job.name}_known", f"{job.name}_code"
    with client.stage("features"):
        nodes = client.nodes()
        features = _store_features(client, nodes)
        # Training and validation labels, which are those that our job may read.
        labels = nodes[task.target][nodes[task.split].notna()] if task.split else nodes[task.target]
        labels = labels.dropna().convert_dtypes()
        codes, names = labels.factorize()
        # A class has to be an integer, and without a label of their own null would be a class.
        rows = pd.DataFrame({"key": labels.index, "code": codes}).to_dict("records")
        client.write_rows(f"SET n:{known}, n.{code} = row.code", rows)
    projection = {job.label: {"properties": features}, known: {"properties": [*features, code]}}
    with _projected(client, projection):
        with client.stage("train"):
            _class_pipeline(client, features, few_labels=len(labels) < _FEW_LABELS)
            training = {
                "pipeline": "pipeline",
                "modelName": "model",
                "targetNodeLabels": [known],
                "targetProperty": code,
                "metrics": ["ACCURACY"],
            }
            _call(client, f"{_CLASSES}.train", "graph", training | seed | _THREADS)
        with client.stage("predict and publish"):
            wanted = {"targetNodeLabels": [job.label], "includePredictedProbabilities": True}
            client.run(
                f"""
                CALL {_CLASSES}.predict.stream('graph', $settings)
                YIELD nodeId, predictedClass AS code, predictedProbabilities AS chances
                MATCH (n) WHERE id(n) = nodeId
                SET n.{job.output("prediction")} = $names[code],
                  n.{job.output("confidence")} = chances[code]
                """,
                settings={"modelName": "model"} | wanted | _THREADS,
                names=names.tolist(),
            )
            _write_embedding(client)


def _class_pipeline(client: Client, features: list[str], few_labels: bool) -> None:
    embedding = {
        "embeddingDimension": 256 if few_labels else 512,
        "iterationWeights": [1.0, 1.0, 1.0],
        "nodeSelfInfluence": 0.5,
        "randomSeed": client.job.model.seed,
        "mutateProperty": "fastrp",
    }
    if features:
        embedding |= {"featureProperties": features, "propertyRatio": 1.0 if few_labels else 0.25}
    # As a step of the pipeline it would be computed twice, to train and to predict.
    _call(client, "gds.fastRP.mutate", "graph", embedding | _THREADS)
    _call(client, f"{_CLASSES}.create", "pipeline")
    chosen = ["fastrp"] if few_labels else ["fastrp", *features]
    _call(client, f"{_CLASSES}.selectFeatures", "pipeline", chosen)
    # The final model is fitted to all labels, so with one candidate the folds may be small.
    split = {"testFraction": 0.9, "validationFolds": 2}
    _call(client, f"{_CLASSES}.configureSplit", "pipeline", split)
    regression = {"learningRate": 0.1, "maxEpochs": 200, "penalty": 0.001, "batchSize": 1000}
    _call(client, f"{_CLASSES}.addLogisticRegression", "pipeline", regression)


def _store_features(client: Client, nodes: pd.DataFrame) -> list[str]:
    """The name of a new property that holds the features as one vector, if there are any."""
    if not (names := list(client.job.nodes[0].encodings)):
        return []
    # A job without features should not wait for scikit-learn.
    from benchmarks.peers.features import feature_matrix, holds_tags

    # Beside tags of unit length, a few scalars would decide every cosine.
    vectors = feature_matrix(nodes[[name for name in names if holds_tags(nodes[name])] or names])
    rows = pd.DataFrame({"key": nodes.index, "x": vectors.tolist()}).to_dict("records")
    name = f"{client.job.name}_x"
    client.write_rows(f"CALL db.create.setNodeVectorProperty(n, '{name}', row.x)", rows)
    return [name]


@contextmanager
def _projected(client: Client, nodes: dict[str, Any]) -> Iterator[None]:
    kind = client.job.relationships[0].type
    with client.stage("project"):
        undirected = {kind: {"orientation": "UNDIRECTED", "aggregation": "SINGLE"}}
        _call(client, "gds.graph.project", "graph", nodes, undirected)
    yield
    for each in ("model", "pipeline", "graph"):
        _call(client, f"gds.{each}.drop", each)


def _write_embedding(client: Client) -> None:
    job = client.job
    settings = {
        "relationshipTypes": [job.relationships[0].type],
        "embeddingDimension": job.model.embedding_size,
        "writeProperty": job.output("embedding"),
    }
    _call(client, "gds.fastRP.write", "graph", settings | _THREADS)


def _call(client: Client, procedure: str, *arguments: object) -> None:
    named = {f"argument{place}": each for place, each in enumerate(arguments)}
    client.run(f"CALL {procedure}({', '.join(f'${name}' for name in named)})", **named)


if __name__ == "__main__":
    do_the_job(links, classes)
