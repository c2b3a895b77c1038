"""Places the graph's entities as trees that grow to the right, a row for each leaf, so no labels collide."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count

from anchor.json_data import Json

COLUMN, ROW, NODE_WIDTH, MARGIN = 290, 48, 150, 28


@dataclass(frozen=True)
class Picture:
    places: dict[str, tuple[int, float]]
    """The middle of each node's left side."""
    lines: list[Json]
    width: int
    height: float


def lay_out(nodes: list[Json], edges: list[Json], centre: str) -> Picture:
    neighbours: defaultdict[str, list[str]] = defaultdict(list)
    for edge in edges:
        neighbours[edge["source"]].append(edge["target"])
        neighbours[edge["target"]].append(edge["source"])
    places: dict[str, tuple[int, float]] = {}
    claimed, rows = set[str](), count()

    def place(node: str, depth: int) -> float:
        children = [other for other in dict.fromkeys(neighbours[node]) if other not in claimed]
        claimed.update(children)
        heights = [place(child, depth + 1) for child in children] or [MARGIN + ROW * next(rows)]
        places[node] = (2 + depth * COLUMN, (heights[0] + heights[-1]) / 2)
        return places[node][1]

    def prominence(node: Json) -> tuple[bool, bool, int]:
        return node["name"].lower() == centre.lower(), node["self"], len(neighbours[node["id"]])

    for root in (node["id"] for node in sorted(nodes, key=prominence, reverse=True)):
        if root not in claimed:
            claimed.add(root)
            place(root, 0)
    between: defaultdict[frozenset[str], list[Json]] = defaultdict(list)
    for edge in edges:
        between[frozenset((edge["source"], edge["target"]))].append(edge)
    width = max((x for x, _ in places.values()), default=0) + COLUMN
    return Picture(places, [_line(each, places) for each in between.values()], width, 8 + ROW * next(rows))


def _line(edges: list[Json], places: dict[str, tuple[int, float]]) -> Json:
    """One line for all that relates two entities. Within a column it bows to the right."""
    source, target = places[edges[0]["source"]], places[edges[0]["target"]]
    (x1, y1), (x2, y2) = sorted((source, target))
    start = x1 + NODE_WIDTH
    if x1 == x2:
        path = f"M{start},{y1} C{start + 40},{y1} {start + 40},{y2} {start},{y2}"
        label = {"x": start + 34, "y": (y1 + y2) / 2 + 4, "anchor": "start"}
    else:
        path = f"M{start},{y1} C{start + 30},{y1} {start + 10},{y2} {start + 45},{y2} H{x2}"
        label = {"x": x2 - 12, "y": y2 - 7, "anchor": "end"}
    relations = ", ".join(dict.fromkeys(edge["relation"] for edge in edges))
    return {"path": path, "forward": source < target, "text": relations, **label}
