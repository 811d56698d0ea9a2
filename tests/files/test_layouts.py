"""Edge lists, several labels and types, folders and Parquet."""

from datetime import UTC, datetime

import pandas as pd
import pytest

from socialgnn import InputError
from socialgnn.files.layout import Options
from socialgnn.files.reading import read_network

CLEAN = "source,target,time\n1,2,1700000000\n2,3,1700000001\n"


def read(folder, files, **options):
    for name, text in files.items():
        (folder / name).write_text(text)
    return read_network([(folder / name, None) for name in files], Options(**options))


def edges(folder, text, **options):
    return read(folder, {"edges.txt": text}, label="User", type="KNOWS", **options).edges


def outline(network):
    nodes = [(each.kind.label, *each.more_labels, each.keys) for each in network.nodes]
    return nodes, [
        (each.source.label, each.type, each.target.label, each.sources, each.targets)
        for each in network.edges
    ]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("1 2 1700000000\n2  3\t1700000001 \n", {}),
        ("% edges from A to B\n1,2,1700000000\n% more\n2,3,1700000001\n", {}),
        (
            "# A graph\n# FromNodeId\tToNodeId\ttime\n1\t2\t1700000000\n2\t3\t1700000001\n",
            {},
        ),
        ("%%MatrixMarket matrix\n3 3 2\n1 2 1700000000\n2 3 1700000001\n", {}),
        (CLEAN.replace("source,target", "src,dst"), {}),
        (CLEAN.replace("source,target", "Source,Target").replace(",", "|"), {}),
        (CLEAN.replace("source,target", "fan,star"), {"source": "fan", "target": "star"}),
        ("2;1700000000;1\n3;1700000001;2\n", {"header": ["target", "time", "source"]}),
    ],
)
def test_an_edge_list_in_any_usual_form_is_the_clean_one(tmp_path, text, options):
    assert edges(tmp_path, text, **options) == edges(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ann bob\nbob cy\n", "If that is no header, give --header"),
        ("1 2 {'weight': 3}\n", "end in dictionaries"),
        ("1,2\n2,NA\n3,4\n", 'row 2 has the target "NA"'),
        ("fan,star\n1,2\n", "--source and --target.*has: fan, star"),
        ("% a size line\n3 3 2\n1 2\n2 3\n", "row 3 has fewer cells than the first row"),
        ("source,target\n1,2\n2,\n", "row 3 has no target"),
    ],
)
def test_a_doubtful_edge_list_gets_a_message(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        edges(tmp_path, text)


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ({"a.csv": "id,name,from,to\n1,x,Oslo,Bern\n"}, {"label": "User"}, "suit both"),
        ({"likes.csv": "id,user_id,post_id\n1,2,3\n"}, {}, "suit both"),
        ({"a.csv": "id,x\n1,a\n", "b.csv": "id,x\n1,b\n"}, {"label": "U"}, "both have the U 1"),
    ],
)
def test_files_that_could_mean_two_things_are_refused(tmp_path, files, options, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, files, **options)


def test_a_key_that_starts_like_a_comment_is_a_key(tmp_path):
    (found,) = edges(tmp_path, "# tags\nsource,target\n#a,#b\n#b,#c\n")
    assert found.sources == ["#a", "#b"]


def test_a_folder_takes_labels_and_types_from_its_names(tmp_path):
    for name, text in {
        "person_0_0.csv": "id|name\n1|a\n2|b\n",
        "tagclass_0_0.csv": "id|name\n1|x\n",
        "person_knows_person_0_0.csv": "Person.id|Person.id\n1|2\n",
        "person_hasInterest_tagclass_0_0.csv": "Person.id|TagClass.id\n2|1\n",
        "LICENSE.txt": "Not a table.",
    }.items():
        (tmp_path / name).write_text(text)
    assert outline(read_network([(tmp_path, None)], Options())) == (
        [("Person", [1, 2]), ("TagClass", [1])],
        [("Person", "HAS_INTEREST", "TagClass", [2], [1]), ("Person", "KNOWS", "Person", [1], [2])],
    )


def test_labels_and_types_can_be_columns(tmp_path):
    files = {
        "nodes.csv": "id,kind\n1,User\n2,User;Admin\n3,Group\n",
        "edges.csv": "source,target,how\n1,2,KNOWS\n2,3,JOINED\n",
    }
    options = {"label_column": "kind", "type_column": "how"}
    assert outline(read(tmp_path, files, **options)) == (
        [("Group", [3]), ("User", [1]), ("User", "Admin", [2])],
        [("User", "JOINED", "Group", [2], [3]), ("User", "KNOWS", "User", [1], [2])],
    )
    with pytest.raises(InputError, match='the label of the source "1" in row 2 is not known'):
        read(tmp_path, files | {"nodes.csv": files["nodes.csv"] + "1,Group\n"}, **options)


def test_parquet_keeps_its_types(tmp_path):
    columns = {
        "tags": [["a;b"], []],
        "score": [0.5, None],
        "seen": [datetime(2024, 5, 1, tzinfo=UTC), None],
        "zip": ["007", None],
    }
    table = pd.DataFrame({"id": ["7", "8"], **columns}, index=[5, 3]).astype({"zip": "category"})
    table.to_parquet(tmp_path / "user.parquet")
    (nodes,) = read_network([(tmp_path / "user.parquet", None)], Options()).nodes
    assert (nodes.kind.label, nodes.keys, nodes.columns) == ("User", ["7", "8"], columns)
    table.assign(deep=[{"a": 1}] * 2).to_parquet(tmp_path / "user.parquet")
    with pytest.raises(InputError, match="deep holds struct"):
        read_network([(tmp_path / "user.parquet", None)], Options())
