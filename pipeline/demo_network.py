"""A made-up social network, grown the way that real ones grow."""

import random
from datetime import UTC, datetime, timedelta
from itertools import product

from socialgnn.files.network import Columns, EdgeSet, Keyed, Network, NodeSet

_INTERESTS = {
    "makers": ["woodwork", "robots", "printing", "electronics", "sewing"],
    "athletes": ["running", "climbing", "cycling", "football", "swimming"],
    "readers": ["novels", "poetry", "history", "comics", "philosophy"],
    "cooks": ["baking", "noodles", "coffee", "barbecue", "pickling"],
    "players": ["chess", "puzzles", "racing", "cards", "speedruns"],
}
_ADJECTIVES = ["amber", "brisk", "calm", "dusky", "eager", "fuzzy", "glad", "hazy", "keen", "lucky"]
_ANIMALS = ["otter", "heron", "lynx", "gecko", "bison", "finch", "koala", "moth", "newt", "wren"]
_CITIES = ["Lagos", "Lima", "Oslo", "Osaka", "Pune", "Quito"]
_CIRCLE_SIZE = 40
_FOLLOWS_EACH = 12
_LABELLED = 0.6
_START = datetime(2024, 1, 1, tzinfo=UTC)


def demo_network(people: int = 2000, seed: int = 0) -> Network:
    """People with handles, in circles within segments, and who followed whom when."""
    chance = random.Random(seed)
    circles = [
        (chance.choice(list(_INTERESTS)), chance.choice(_CITIES))
        for _ in range(people // _CIRCLE_SIZE + 1)
    ]
    circle_of = [chance.randrange(len(circles)) for _ in range(people)]
    # One in ten is in a circle of another segment than their own.
    segments = [
        circles[circle][0] if chance.random() < 0.9 else chance.choice(list(_INTERESTS))
        for circle in circle_of
    ]
    handles = list(product(_ADJECTIVES, _ANIMALS, range(10, 11 + people // 100)))
    every_interest = [each for interests in _INTERESTS.values() for each in interests]
    follows = _grow(chance, circle_of, segments)
    columns: Columns = {
        "name": ["{}_{}{}".format(*each) for each in chance.sample(handles, people)],
        "age": [
            int(chance.triangular(16, 75, 26)) if chance.random() < 0.95 else None for _ in segments
        ],
        "city": [
            circles[each][1] if chance.random() < 0.6 else chance.choice(_CITIES)
            for each in circle_of
        ],
        "interests": [
            sorted(
                {
                    chance.choice(_INTERESTS[each] if chance.random() < 0.4 else every_interest)
                    for _ in range(3)
                }
            )
            for each in segments
        ],
        "segment": [each if chance.random() < _LABELLED else None for each in segments],
    }
    user = Keyed("DemoUser", "id")
    since = [_START + timedelta(minutes=40 * step) for step in range(len(follows))]
    sources, targets = map(list, zip(*follows, strict=True))
    return Network(
        [NodeSet(user, list(range(people)), columns)],
        [EdgeSet("FOLLOWS", user, user, sources, targets, {"since": since})],
    )


def _grow(
    chance: random.Random, circle_of: list[int], segments: list[str]
) -> list[tuple[int, int]]:
    people = range(len(circle_of))
    following: list[list[int]] = [[] for _ in people]
    followers: list[list[int]] = [[] for _ in people]
    # A person is in a pool once more for each follower, so that the popular grow into hubs.
    pools: dict[int | str, list[int]] = {}
    for person in people:
        pools.setdefault(circle_of[person], []).append(person)
        pools.setdefault(segments[person], []).extend(
            [person] * int(chance.paretovariate(0.9) % 500)
        )
    keenness = [chance.lognormvariate(0, 0.7) for _ in people]
    follows: list[tuple[int, int]] = []
    for person in chance.choices(people, keenness, k=len(people) * _FOLLOWS_EACH):
        reason, other = chance.random(), person
        if reason < 0.3 and following[person]:
            other = chance.choice(following[chance.choice(following[person])] or [person])
        elif reason < 0.45 and followers[person]:
            other = chance.choice(followers[person][-3:])
        elif reason < 0.8:
            other = chance.choice(pools[circle_of[person]])
        elif reason < 0.96:
            other = chance.choice(pools[segments[person]])
        else:
            other = chance.choice(people)
        if other != person and other not in following[person]:
            following[person].append(other)
            followers[other].append(person)
            pools[segments[other]].append(other)
            follows.append((person, other))
    return follows
