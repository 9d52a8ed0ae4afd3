"""Made-up buildings, written in R2R's own formats."""

import base64
import json
import math
import random
from itertools import pairwise

import networkx as nx
import numpy as np

SPACING = 2.0
THINGS = ("sofa", "table", "bed", "stairs", "sink", "window", "mirror", "fireplace")


def grid(columns, rows):
    """Viewpoints named "x_y", 2 m apart."""
    graph = nx.grid_2d_graph(columns, rows)
    nx.set_node_attributes(graph, {(x, y): (SPACING * x, SPACING * y, 1.5) for x, y in graph}, "position")
    return nx.relabel_nodes(graph, lambda node: f"{node[0]}_{node[1]}")


def write_connectivity(data, scan, graph, excluded=()):
    nodes = []
    for name, (x, y, z) in graph.nodes(data="position"):
        pose = [1, 0, 0, x, 0, 0, 1, y, 0, -1, 0, z, 0, 0, 0, 1]  # a level camera that faces +y
        flags = [graph.has_edge(name, other) for other in graph]
        nodes.append({"image_id": name, "pose": pose, "included": name not in excluded, "unobstructed": flags})
    write(data / "connectivity" / f"{scan}_connectivity.json", nodes)


def write_captions(data, scan, graph, chance):
    def caption():
        return "\n".join(f"{row}: a room with a {chance.choice(THINGS)}" for row in ("down", "middle", "top"))

    write(data / "observations_list" / f"{scan}.json", {name: [caption() for _ in range(8)] for name in graph})


def episode(graph, scan, path_id, path):
    """An episode that starts facing along its first edge, with three wordings of its turns."""
    points = [graph.nodes[name]["position"] for name in path]
    headings = [math.atan2(b[0] - a[0], b[1] - a[1]) % math.tau for a, b in pairwise(points)]
    turns = [round(math.sin(second - first)) for first, second in pairwise(headings)]
    steps = [("go straight", "turn right", "turn left")[turn] for turn in turns]
    texts = [f"Walk forward{glue}{glue.join(steps)} and stop in the room." for glue in (", ", ", then ", " and ")]
    return {"scan": scan, "path_id": path_id, "path": path, "heading": headings[0], "instructions": texts}


def write_data(data):
    chance = random.Random(0)
    records = {}
    for scan, graph in (("flat", grid(4, 3)), ("loft", grid(5, 5))):
        write_connectivity(data, scan, graph)
        write_captions(data, scan, graph, chance)
        paths = [path for _, ends in nx.all_pairs_shortest_path(graph) for path in ends.values() if 4 <= len(path) <= 5]
        chosen = chance.sample(sorted(paths), 3 if scan == "flat" else 60)
        records[scan] = [episode(graph, scan, f"{scan}{number}", path) for number, path in enumerate(chosen)]
    write(data / "R2R_val_unseen.json", records["flat"])
    write(data / "R2R_train.json", records["loft"])
    return data


def write_tsv(path, data, scans, channels):
    """Random features in the layout of ResNet-152-imagenet.tsv. Returns them by scan and viewpoint."""
    chance, features = np.random.default_rng(0), {}
    for scan in scans:
        for node in read(data / "connectivity" / f"{scan}_connectivity.json"):
            features[scan, node["image_id"]] = chance.random((36, channels), np.float32)
    rows = [f"{s}\t{v}\t640\t480\t60\t{base64.b64encode(f.tobytes()).decode()}\n" for (s, v), f in features.items()]
    path.write_text("".join(rows))
    return features


def write(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
    return path


def read(path):
    return json.loads(path.read_text())
