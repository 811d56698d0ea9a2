import gzip
from datetime import UTC, date, datetime

import pytest

from socialgnn import InputError
from socialgnn.files.layout import Options
from socialgnn.files.reading import read_network

CLEAN = "id,name,age,tags\n1,Zoë,30,a;b\n2,Bo,,b\n"


def read(tmp_path, content, **types):
    path = tmp_path / "nodes.csv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_network([(path, "nodes")], Options(label="User", columns=types)).nodes[0]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "", "-3"], [1, None, -3]),
        (["9007199254740993", ""], [9007199254740993, None]),
        (["1", "2.5", "1e3", "NA"], [1.0, 2.5, 1000.0, None]),
        (["True", "false"], [True, False]),
        (["007", "7"], ["007", "7"]),
        (["99999999999999999999", "1"], ["99999999999999999999", "1"]),
        (["NA", "US", "null"], ["NA", "US", "null"]),
        (["1;2", "3", ""], [[1, 2], [3], None]),
        (["a; b", "b"], [["a", "b"], ["b"]]),
        (["I came; I saw", "hello there"], ["I came; I saw", "hello there"]),
        (['"[0.5, 1]"', "[]", ""], [[0.5, 1.0], None, None]),
        (["\"['a;b', 'c']\""], [["a;b", "c"]]),
        (["[deleted]"], ["[deleted]"]),
        (["2024-02-29 10:00:00 UTC"], [datetime(2024, 2, 29, 10, tzinfo=UTC)]),
        (["2024-02-29"], [date(2024, 2, 29)]),
        (["01.02.2024", "29.02.2024"], [date(2024, 2, 1), date(2024, 2, 29)]),
        (["1/2/24", "2/29/24"], [date(2024, 1, 2), date(2024, 2, 29)]),
        (["1 Feb 2024", '"March 3, 2024"'], [date(2024, 2, 1), date(2024, 3, 3)]),
        (["2/29/2024 12:05 AM"], [datetime(2024, 2, 29, 0, 5, tzinfo=UTC)]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["2024-02-29 10:00"], [datetime(2024, 2, 29, 10, tzinfo=UTC)]),
    ],
)
def test_types_are_inferred_for_a_whole_column(tmp_path, cells, values):
    rows = "".join(f"{key},{cell}\n" for key, cell in enumerate(cells))
    assert repr(read(tmp_path, f"id,x\n{rows}").columns["x"]) == repr(values)


def test_a_type_can_be_overridden(tmp_path):
    columns = read(tmp_path, CLEAN, tags="text", name="list", age="float").columns
    assert repr(columns) == repr(
        {"name": [["Zoë"], ["Bo"]], "age": [30.0, None], "tags": ["a;b", "b"]}
    )


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("id", "ID"),
        "# People, by id\n\n" + CLEAN,
        "People,,,\n" + CLEAN,
        "#" + CLEAN,
        ",id,name,age,tags\n0,1,Zoë,30,a;b\n1,2,Bo,,b\n",
        ":ID,name:string,age:int,tags:string[]\n1,Zoë,30,a;b\n2,Bo,,b\n",
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n") + ",,,,,\n\n",
        '"id";"name";"age";"tags"\n1;"Zoë";30;"a;b"\n2;"Bo";;"b"',
    ],
)
def test_a_file_as_people_save_it_is_the_clean_one(tmp_path, content):
    assert read(tmp_path, content) == read(tmp_path, CLEAN)


def test_a_compressed_file_is_the_clean_one(tmp_path):
    (tmp_path / "nodes.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    network = read_network([(tmp_path / "nodes.csv.gz", None)], Options(label="User"))
    assert network.nodes == [read(tmp_path, CLEAN)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (CLEAN.replace("id", "person"), "name it with --key.*has: person, name"),
        ("id\n1.23E+11\n2\n", 'row 2 has the key "1.23E'),
        (CLEAN + "Total,,30,", 'row 4 has the key "Total"'),
        ("id;x\n1;1 000\n2;2 500\n", 'row 2 has "1 000" as x'),
        ("id,x\n1,1.5\n2,#DIV/0!\n3,2\n", 'row 3 has "#DIV/0!" as x'),
        ('id\tbio\n1\t"hi\n2\tok\n3\tsay"\n', "row 2 opens a quote"),
        ("id,x\n1,01/02/2024\n", "no row tells day from month"),
        ("id,x\n1,13/02/2024\n2,02/13/2024\n", 'row 3 has "02/13/2024" as x'),
        (CLEAN + "3,Al", "row 4 has fewer cells"),
        (CLEAN + "3,Al,1,a,extra", "row 4 has more cells"),
        (CLEAN + '3,"Al,1,a\n', "quotes"),
        (CLEAN + "1,Al,1,a", 'row 4 repeats the key "1"'),
        (CLEAN + ",Al,1,a", "row 4 has no key"),
        (CLEAN + CLEAN, "row 4 repeats the header"),
        (CLEAN.replace("age", "name"), 'column 3 repeats the name "name"'),
        ("id;x\n1;0,5\n2;1\n", 'row 2 has "0,5" as x, in a column of numbers'),
        ("id,x\n" + "".join(f"{n},{n}\n" for n in range(20)) + "20,2O\n", 'row 22 has "2O" as x'),
        ("id,x\n1,2023-02-30\n", 'row 2 has "2023-02-30" as x'),
    ],
)
def test_a_doubtful_file_gets_a_message_with_its_path(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"nodes\.csv: .*{message}"):
        read(tmp_path, content)
