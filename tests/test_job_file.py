import pytest

from socialgnn import InputError, read_job
from socialgnn.conditions import matches_any_type, properties_in
from tests.commands import JOB, job_file

CLASSES = JOB.replace('"link_prediction"\ntop_k = 5', '"node_classification"\ntarget = "group"')


def with_nodes(text, line):
    return text.replace('key = "id"', f'key = "id"\n{line}')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (JOB.replace("top_k", "topk"), r'task.topk is not a setting. Did you mean "top_k"\?'),
        (JOB.replace("5", "0"), "task.top_k is 0. It should be greater than or equal to 1"),
        (JOB.replace("5", '"5"'), 'task.top_k is "5". It should be a valid integer'),
        (JOB.replace('key = "id"', ""), "nodes.key is missing"),
        (JOB.replace("[[nodes]]", "[nodes]"), r"double brackets: \[\[nodes\]\]"),
        (JOB.replace("link_prediction", "link"), 'task.kind "link" is unknown'),
        (JOB.replace('"friends"', '"My Job"'), "must start with a-z"),
        (JOB.replace('"User"', "'Us\\u0060er'"), "backslash"),
        (JOB + 'schedule = "0 3 * * *"', "Move it to the top"),
        ('schedule = "nightly"' + JOB, "is not cron"),
        ('timezone = "Europe/Olso"' + JOB, 'Did you mean "Europe/Oslo"'),
        (JOB + '[model]\nkind = "gnc"', "model.kind is \"gnc\". It should be 'gcn', "),
        (JOB + "[write]\nrun = false", "write.run"),
        (JOB + '[write]\nrelationship = "KNOWS"', 'would write "KNOWS"'),
        (CLASSES + '[write]\nprediction = "group"', 'would write "group"'),
        (with_nodes(CLASSES, 'features = ["group"]'), "must not read what it predicts"),
        (with_nodes(JOB, 'features = {age = "numbre"}'), "numbre"),
        (with_nodes(JOB, 'where = "COUNT { (n)--() } > 2"'), "would also match predicted links"),
        (JOB + "[subgraph]\nseeds = [1]\nhops = 7", "subgraph.hops is 7. It should be less"),
        (JOB + "[subgraph]\nhops = 1", "need seeds"),
        (JOB + '[subgraph]\nsince = "lately"', "'lately' is not a moment"),
        (JOB + "[subgraph]\nsince = 2024-05-01", "needs a time"),
        (JOB + "[parameters]\nday = 2024-05-01", r"parameters.day must be .* date\(\$name\)"),
        (JOB + '[[nodes]]\nlabel = "Group"\nkey = "id"', "KNOWS needs a source and a target"),
        (JOB + '[[relationships]]\ntype = "LIKES"', r"choose one of: \(User\)-\[KNOWS"),
        (with_nodes(JOB, 'query = "MATCH (n)-->() RETURN n"'), "would also match predicted"),
        ("name = ", "not valid TOML"),
        pytest.param("#" * 1_000_001, "at most 1 MB", id="huge"),
    ],
)
def test_a_bad_job_file_gets_one_line_with_its_path(tmp_path, text, message):
    path = job_file(tmp_path, text)
    with pytest.raises(InputError, match=message) as caught:
        read_job(path)
    assert str(caught.value).startswith(f"{path}: ")
    assert "\n" not in str(caught.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"none\.toml: No such file"):
        read_job(tmp_path / "none.toml")


def test_a_file_saved_on_windows_is_the_same_job(tmp_path):
    (tmp_path / "windows.toml").write_bytes(JOB.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_job(tmp_path / "windows.toml") == read_job(job_file(tmp_path))


def test_outputs_are_named_after_the_job(tmp_path):
    job = read_job(job_file(tmp_path, JOB + "[write]\nembedding = false"))
    outputs = {name: job.output(name) for name in type(job.write).model_fields.keys() - {"reasons"}}
    assert {name: each for name, each in outputs.items() if each} == {
        "relationship": "PREDICTED_FRIENDS",
        "run": "friends_run",
    }


@pytest.mark.parametrize(
    ("where", "matches"),
    [
        ("(n)-->()", True),
        ("(n)<-[r]-()", True),
        ("(n)-[*1..2]-()", True),
        ("(n)-[:!BLOCKED]-()", True),
        ("(n)-[{since: 1}]-()", True),
        ("(n)-[:A]-()--()", True),
        ("(n)-[r:A|`B!` {since: 1}]->()", False),
        ("(n)-[:A*1..2]-()", False),
        ("(n)-[r {tags: [1]}]-()", True),
        ("abs(n.id) - [1, 2][0] > 0", False),
        ("n.name = '(a)--(b)' AND (n.age) - 1 > 0", False),
    ],
)
def test_untyped_patterns_are_found(where, matches):
    assert matches_any_type(where) is matches


def test_the_properties_of_a_condition_are_found():
    assert properties_in("n.a > 1 AND 'n.b' = fn.c // n.d", "n") == ["a"]
