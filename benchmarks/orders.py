"""Everyday orders on tagged maps, through `aps-nav site import` and `aps-nav plan`.

python benchmarks/orders.py test|tuning CACHE [--shuffled] [--weights DIR] [-v]

The buildings, texts and answers in order_sets/ are model-written and model-labelled, by writers that saw neither the
code nor the training sentences. `--shuffled` is the blind baseline: each text is judged by another's plan.
"""

import argparse
import json
import random
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

import msgspec

from aps_nav.evaluation.orders import Sketch, outcome_of, read_orders
from aps_nav.files import read_json

SETS = Path(__file__).with_name("order_sets")
COMMAND = Path(sys.executable).with_name("aps-nav")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", choices=("test", "tuning"))
    parser.add_argument("cache", type=Path)
    parser.add_argument("--shuffled", action="store_true")
    parser.add_argument("--weights", type=Path)
    parser.add_argument("-v", action="store_true", help="print each failure")
    options, tallies = parser.parse_args(), defaultdict(Counter)
    for file in sorted((SETS / options.set).glob("*.json")):
        sketch, orders = read_json(file, Sketch, "building"), read_orders(file.with_suffix(".jsonl"))
        if not (site := (folder := options.cache / file.stem) / "site").exists():
            folder.mkdir(parents=True, exist_ok=True)
            sketch.draw(folder)
            files = "--map", folder / "map.yaml", "--landmarks", folder / "tags.geojson"
            subprocess.check_call([COMMAND, "site", "import", *files, "--out", site], stdout=sys.stderr)
        texts = [order.text for order in orders]
        texts = random.Random(0).sample(texts, len(texts)) if options.shuffled else texts
        requests = msgspec.json.Encoder().encode_lines(
            [msgspec.structs.replace(order, text=text) for order, text in zip(orders, texts, strict=True)]
        )
        weights = ["--weights", options.weights] * bool(options.weights)
        lines = subprocess.check_output([COMMAND, "plan", "--site", site, "--requests", "-", *weights], input=requests)
        for order, answer in zip(orders, map(json.loads, lines.splitlines()), strict=True):
            path = answer["path"] if answer["status"] == "ok" else None
            outcome = outcome_of(order, path, sketch.shapes(), list(sketch.rooms))
            for kind in (order.kind, *["all orders"] * bool(order.end)):
                tallies[kind][outcome] += 1
            if options.v and outcome != "right":
                print(f"{outcome} [{answer['confidence']}] {order.text}\n    {answer['understood']} {answer['reason']}")
    for kind, tally in sorted(tallies.items()):
        print(f"{kind}: {dict(tally)}")


if __name__ == "__main__":
    main()
