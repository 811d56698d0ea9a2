"""Choosing labels, relationships and a task, and writing them as commented TOML."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from socialgnn.database.profile import Profile, Sample
from socialgnn.drafting import roles
from socialgnn.errors import InputError
from socialgnn.job import MAX_LABELS, MAX_TYPES
from socialgnn.queries import cypher, escaped
from socialgnn.settings import Triple
from socialgnn.text import plain

_TARGET_NAMES = ("label", "class", "target")
_ONE_WAY = re.compile("FOLLOW|LIKE|REPL|MESSAG|SENT|RATE|TRUST|CITE|_OF$|SUBSCR|MENTION", re.I)
_UNWANTED = re.compile("(^|_)(BLOCK|MUTE|BAN|REJECT|UNFOLLOW|UNFRIEND)(S|D|N?ED)?(_|$)", re.I)
_HOPS = 2


@dataclass(frozen=True)
class _Links:
    count: float
    returned: float


def draft(name: str, found: Profile) -> str:
    keys = {label: key for label, each in found.labels.items() if (key := roles.key_of(each))}
    indexed = {label: key for label, key in keys.items() if key in found.labels[label].indexed}
    unwanted = sorted(each for each in found.types if _UNWANTED.search(each))
    links = {key: each for key, each in _links(found, indexed).items() if key[1] not in unwanted}
    if not links:
        _explain_why_not(found, keys)
    # Links within one label, and many for each node, are the likeliest to be the social ones.
    predicted = max(
        links,
        key=lambda each: (each[0] == each[2], links[each].count / found.labels[each[0]].nodes),
    )
    main, sample = predicted[0], found.labels[predicted[0]].sample
    labels = _near(main, list(links))
    triples = [each for each in links if each[0] in labels and each[2] in labels]
    triples = sorted(triples, key=lambda each: each != predicted)[:MAX_TYPES]
    targets = [each for each in roles.targets_of(sample) if each != keys[main]]
    target = next((each for each in targets if each.lower() in _TARGET_NAMES), None)
    lines = [
        "# Drafted from samples of the database. `socialgnn check` shows what it would read.",
        f"name = {_text(name)}",
        '# schedule = "0 3 * * *"',
    ]
    for label in labels:
        taken = [keys[label], *[roles.split_of(sample), target] * (label == main)]
        lines += _nodes(label, keys[label], found, taken, several=len(labels) > 1)
    left = [label for label in found.labels if label not in labels and found.labels[label].nodes]
    lines += [
        "",
        *_comment(f"Not read, as they have no indexed key or are further off: {', '.join(left)}"),
    ] * bool(left)
    for triple in triples:
        lines += _relationships(triple, links[triple], found.types[triple[1]])
    lines += _task(predicted, target, targets, roles.split_of(sample), unwanted)
    return "\n".join(lines) + "\n"


def _links(found: Profile, keyed: Mapping[str, str]) -> dict[Triple, _Links]:
    """A node with several labels goes by the most common of them."""

    def main_of(labels: frozenset[str]) -> str | None:
        return max(
            sorted(labels & {*keyed}), key=lambda each: found.labels[each].nodes, default=None
        )

    links: dict[Triple, _Links] = {}
    for each in found.ends:
        source, target = main_of(each.source), main_of(each.target)
        if source and target:
            before = links.get((source, each.type, target), _Links(0, 0))
            count = before.count + each.count
            returned = (before.returned * before.count + each.returned * each.count) / count
            links[source, each.type, target] = _Links(count, returned)
    return links


def _explain_why_not(found: Profile, keys: dict[str, str]) -> None:
    if not found.ends:
        raise InputError("The database has no relationships. Add some with `socialgnn load`.")
    ends = max(found.ends, key=lambda each: each.count)
    labels = dict.fromkeys(min(each, default="YourLabel") for each in (ends.source, ends.target))
    needed = (
        cypher("schema/create_key", label=each, key=keys.get(each, "YourKey")).strip()
        for each in labels
    )
    raise InputError(
        f"No linked nodes have an indexed key, which writing needs. Run: {'; '.join(needed)}"
    )


def _near(main: str, triples: list[Triple]) -> list[str]:
    """The labels that a network of two layers can hear."""
    labels = [main]
    for _ in range(_HOPS):
        labels += sorted(
            {end for each in triples if {*each[::2]} & {*labels} for end in each[::2]} - {*labels}
        )
    return labels[:MAX_LABELS]


def _nodes(
    label: str, key: str, found: Profile, taken: list[str | None], several: bool
) -> Iterator[str]:
    sample = found.labels[label].sample
    yield from [
        "",
        f"[[nodes]]  # {found.labels[label].nodes:,}",
        f"label = {_text(label)}",
        f"key = {_text(key)}",
    ]
    time = roles.time_of(sample, of_nodes=True)
    if several and time and time != key:
        yield f"time = {_text(time)}"
    keyless = sample.values[key].isna().any()
    yield f"where = {_text(f'n.{escaped(key)} IS NOT NULL')}" if keyless else '# where = "n.active"'
    yield from _features("nodes", sample, taken)


def _relationships(triple: Triple, links: _Links, sample: Sample) -> Iterator[str]:
    source, kind, target = triple
    yield from ["", f"[[relationships]]  # about {links.count:,.0f}", f"type = {_text(kind)}"]
    yield from [f"source = {_text(source)}", f"target = {_text(target)}"]
    if source == target:
        # All stored both ways, or none, is how people store links that have no direction.
        directed = links.returned < 0.99 and (links.returned > 0 or bool(_ONE_WAY.search(kind)))
        yield f"directed = {_text(directed)}  # {links.returned:.0%} have one going back"
    time, weight = roles.time_of(sample, of_nodes=False), roles.weight_of(sample)
    for setting, name in (("time", time), ("weight", weight)):
        if name:
            yield f"{setting} = {_text(name)}"
    yield from _features("relationships", sample, [time, weight])


def _features(table: str, sample: Sample, taken: list[str | None]) -> Iterator[str]:
    usable, unusable = roles.features_of(sample, taken)
    if usable:
        yield f"[{table}.features]"
    for name, kind in usable.items():
        yield f"{_name(name)} = {_text(kind)}  # known for {sample.values[name].notna().mean():.0%}"
    for name, reason in unusable.items():
        yield from _comment(f"Not a feature: {name} ({reason})")


def _task(
    predicted: Triple,
    target: str | None,
    targets: list[str],
    split: str | None,
    unwanted: list[str],
) -> Iterator[str]:
    label, kind, other = map(_text, predicted)
    links = [
        'kind = "link_prediction"',
        f"type = {kind}",
        f"label = {label}",
        f"target_label = {other}",
        "top_k = 10",
    ]
    links += [f"exclude = {_text(unwanted)}"] if unwanted else []
    classes = ['kind = "node_classification"', f"label = {label}"]
    classes += [f"target = {_text(target or each)}" for each in targets[:1]]
    classes += [f"split = {_text(split)}"] if split else []
    yield from ["", "[task]", *(classes if target else links)]
    if targets:
        advice = (
            "To suggest links instead:"
            if target
            else "To classify instead, take the target out of the features:"
        )
        yield from [
            "",
            *_comment(
                advice, *(links if target else classes), f"Likely targets: {', '.join(targets)}"
            ),
        ]


def _comment(*lines: str) -> list[str]:
    return [f"# {plain(each)}" for each in lines]


def _name(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _text(name)


def _text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
