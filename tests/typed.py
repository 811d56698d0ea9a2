"""Generated networks with several labels and types."""

import random

from socialgnn import Job
from socialgnn.database.load import load
from socialgnn.files.network import EdgeSet, Keyed, Network, NodeSet

USER, CLUB = Keyed("User", "id"), Keyed("Club", "name")


def edges(kind, pairs, target=USER, **columns):
    return EdgeSet(kind, USER, target, [a for a, _ in pairs], [b for _, b in pairs], columns)


def put_clubs(database, users=300, size=15):
    """Each circle has three clubs, and friends within it. Half of the circles are red."""
    chance, circles = random.Random(0), range(users // size)
    clubs = [f"{circle}{letter}" for circle in circles for letter in "abc"]
    joined = [(u, f"{u // size}{x}") for u in range(users) for x in chance.sample("abc", 2)]
    friends = [(u, u - u % size + chance.randrange(size)) for u in range(users) for _ in range(2)]
    groups = [["red", "blue"][u // size % 2] if u % 5 else None for u in range(users)]
    nodes = [NodeSet(USER, [*range(users)], {"group": groups}), NodeSet(CLUB, clubs, {})]
    load(database, Network(nodes, [edges("JOINED", joined, CLUB), edges("KNOWS", friends)]))


def club_job(task, **more):
    return Job(
        name="friends",
        nodes=[{"label": "Club", "key": "name"}, {"label": "User", "key": "id"}],
        relationships=[
            {"type": "KNOWS", "source": "User", "target": "User"},
            {"type": "JOINED", "source": "User", "target": "Club"},
        ],
        task=task,
        **more,
    )


def put_one_telling_type(database, users=1500, seed=0):
    """CLOSE joins people of one class. FRIEND and MESSAGED are noise, and ANY is all three."""
    chance = random.Random(seed)
    by_type = {
        "CLOSE": [(u, chance.randrange(u % 4, users, 4)) for u in range(users) for _ in range(2)],
        **{
            kind: [(u, chance.randrange(users)) for u in range(users) for _ in range(6)]
            for kind in ("FRIEND", "MESSAGED")
        },
    }
    merged = [pair for pairs in by_type.values() for pair in pairs]
    kinds = [kind for kind, pairs in by_type.items() for _ in pairs]
    sets = [
        *(edges(kind, pairs) for kind, pairs in by_type.items()),
        edges("ANY", merged, of=kinds),
    ]
    nodes = NodeSet(USER, [*range(users)], {"group": [u % 4 for u in range(users)]})
    load(database, Network([nodes], sets))


def typed_job(*relationships, **model):
    return Job(
        name="typed",
        nodes=[{"label": "User", "key": "id"}],
        relationships=[{"type": each} if isinstance(each, str) else each for each in relationships],
        task={"kind": "node_classification", "target": "group"},
        model=model,
    )
