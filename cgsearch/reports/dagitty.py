"""A result as a dagitty `dag` whose every claim holds whichever way the undecided edges lie.

dagitty has no mark for such an edge: it reads a `pdag` as an equivalence class, and orients its `--` edges itself.
"""

from collections.abc import Iterator
from itertools import combinations

from cgsearch.inference.record import Record
from cgsearch.reports.context import error_sets, with_context
from cgsearch.wording import printable

# The words of dagitty's grammar, and the properties that every JavaScript object has.
RESERVED = {
    *("graph", "node", "constructor", "hasOwnProperty", "isPrototypeOf", "propertyIsEnumerable", "toLocaleString"),
    *("toString", "valueOf", "__proto__"),
    *("__defineGetter__", "__defineSetter__", "__lookupGetter__", "__lookupSetter__"),
}

Node = str | tuple[int, str]
"""A column, or the way "in" or "out" of a numbered block."""


def to_dagitty(record: Record) -> str:
    record, latent = with_context(record)
    edges = list(dict.fromkeys(_edges(record)))
    hidden = sorted({end for a, _, b in edges for end in (a, b) if isinstance(end, tuple)})
    names = _names(record.nodes, hidden)
    lines = [names[name] + f' [label="{name}"]' * (name in RESERVED) for name in record.nodes if name not in latent]
    lines += [f"{names[node]} [latent]" for nodes in (sorted(latent), hidden) for node in nodes]
    lines += [f"{names[a]} {mark} {names[b]}" for a, mark, b in edges]
    return "\n".join(["dag {", *lines, "}\n"])


def _edges(record: Record) -> Iterator[tuple[Node, str, Node]]:
    """The decided arrows, the confounding, and paths that stand for all that the undecided edges might carry.

    Columns that might each cause the other form a block. Whatever points into a block reaches all its members through
    one latent node, and they all reach whatever it points to through another. No adjustment can close these paths.
    """
    import networkx as nx

    arrows = [(e.source, e.target) for e in record.edges if e.kind == "directed" and e.reading != "undecided"]
    guesses = [(e.source, e.target) for e in record.edges if e.reading == "undecided"]
    yield from ((a, "->", b) for a, b in arrows)

    possible = nx.DiGraph([*arrows, *guesses, *((b, a) for a, b in guesses)])
    sets = sorted(sorted(members) for members in nx.strongly_connected_components(possible) if len(members) > 1)
    block = {name: number for number, members in enumerate(sets, 1) for name in members}

    def together(a: str, b: str) -> bool:
        return a in block and block[a] == block.get(b)

    def gate(name: str, way: str) -> Node:
        return (block[name], way) if name in block else name

    # All errors of a connected set are correlated, and an undecided edge may join two sets.
    for members in error_sets([e for e in record.edges if e.kind == "undirected" or e.reading == "undecided"]):
        for a, b in combinations(members, 2):
            if not together(a, b):
                yield a, "<->", b
                first, second = sorted([gate(a, "in"), gate(b, "in")], key=lambda end: (isinstance(end, tuple), end))
                yield first, "<->", second
            elif {(a, b), (b, a)}.intersection(guesses):
                yield a, "<->", b

    crossings = [(a, b) for a, b in arrows if (a in block or b in block) and not together(a, b)]
    for number, members in enumerate(sets, 1):
        yield from (((number, "in"), "->", name) for name in members)
        if any(a in members for a, _ in crossings):
            yield from ((name, "->", (number, "out")) for name in members)
            yield (number, "in"), "->", (number, "out")
    yield from ((gate(a, "out"), "->", gate(b, "in")) for a, b in crossings)


def _names(columns: list[str], hidden: list[tuple[int, str]]) -> dict[Node, str]:
    """Each node's name in quotes. One that is reserved or taken gains underscores."""
    wanted: dict[Node, str] = {name: printable(name) for name in columns}
    wanted |= {(number, way): f"?{number} {way}" for number, way in hidden}
    taken, names = RESERVED | set(columns), {}
    for node, name in wanted.items():
        while name in RESERVED or (name != node and name in taken):
            name += "_"
        taken.add(name)
        guard = "\\\n" * name.endswith("\\")  # an empty continuation keeps a backslash from the last quote
        names[node] = '"' + name.replace('"', '\\"') + guard + '"'
    return names
