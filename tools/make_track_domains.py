"""Write the invented domains of configs/unseen-domain.yaml: python tools/make_track_domains.py configs/inputs"""

import csv
import random
import sys
from itertools import product
from pathlib import Path
from typing import NamedTuple

KINDS = 3  # hidden kinds of entity, each with favourite values of its own, so that slots depend on each other


class Spec(NamedTuple):
    """Lists of words are written with spaces between them."""

    rows: int
    names: tuple[str, str]  # the first and the second words
    constraints: dict[str, str]
    details: dict[str, str]  # slots that can only be asked for, each a pattern for one number
    goal: tuple[int, int]  # the fewest and most constraints


SPECS = {
    "plants": Spec(
        120,
        (
            "Autumn Dwarf Giant Marsh Meadow Mountain Royal Snow Star Wood",
            "Aster Bell Daisy Fern Flax Iris Lily Mallow Poppy Sage Thyme Violet",
        ),
        {
            "colour": "white yellow pink red blue purple orange cream green bronze",
            "light": "sun shade dappled",
            "soil": "loam clay sand chalk peat",
            "season": "spring summer autumn winter",
            "height": "low medium tall",
        },
        {"aisle": "aisle {}", "price": "{} crowns"},
        (1, 3),
    ),
    "books": Spec(
        100,
        (
            "Borrowed Distant Hidden Last Northern Paper Quiet Second Unlit Winter",
            "Atlas Garden Harbour Hours Letters Orchard Rivers Roads Rooms Voices",
        ),
        {
            "subject": "history travel crime romance poetry cookery science music sport gardening art film law "
            "medicine politics religion economics philosophy birds sailing chess theatre astronomy geology "
            "architecture photography languages psychology mathematics railways",
            "readers": "adults teenagers children",
            "binding": "paperback hardback audio digital",
        },
        {"shelf": "shelf {}", "pages": "{} pages", "price": "{} crowns"},
        (2, 3),
    ),
    "cottages": Spec(
        200,
        (
            "Alder Apple Badger Barley Beech Bramble Curlew Elder Fox Hazel Heron Holly Lark Otter Plum Rowan Swallow",
            "Barn Bothy Cabin Cottage Croft End Fold House Lodge Loft Mill Nook",
        ),
        {
            "village": "Ashby Birkwell Colden Dunmere Elmstow Farleigh Glenholt Harwick Inchley Kelby Larkfield Marden "
            "Norwell Oakby Penmoor Quarley Redmere Selwick Thornby Ulver Westow Yarrow Ashwell Birkby",
            "setting": "coast forest farm lake hills town",
            "bedrooms": "1 2 3 4 5",
            "pricerange": "cheap moderate expensive",
            "heating": "stove radiators fireplace",
            "dogs": "welcome forbidden",
        },
        {"phone": "555 0{}", "deposit": "{} crowns"},
        (1, 4),
    ),
    "cameras": Spec(
        130,
        (
            "Aria Brio Corvo Delta Echo Faro Gala Halo Iris Juno Kite Luma Mira",
            "One Two Five Nine Mini Max Pro Plus Air Go",
        ),
        {
            "body": "compact mirrorless bridge reflex action",
            "use": "travel portraits wildlife video sport",
            "sensor": "small medium large",
            "zoom": "none short long",
            "weight": "light average heavy",
            "pricerange": "cheap moderate expensive",
            "finish": "black silver white red",
            "screen": "fixed tilting swivelling",
            "viewfinder": "electronic optical absent",
            "sealing": "sealed unsealed",
        },
        {"price": "{} crowns", "battery": "{} shots", "width": "{} mm"},
        (2, 4),
    ),
}


def table(name: str, spec: Spec) -> list[list[str]]:
    """The header and the rows. Within a kind, a slot's k-th favourite value has weight 1/k."""
    rng = random.Random(name)
    values = [text.split() for text in spec.constraints.values()]
    kinds = [[rng.sample(own, len(own)) for own in values] for _ in range(KINDS)]
    rows = [["name", *spec.constraints, *spec.details]]
    for words in sorted(rng.sample(list(product(*map(str.split, spec.names))), spec.rows)):
        wanted = [rng.choices(own, [1 / (k + 1) for k in range(len(own))])[0] for own in rng.choice(kinds)]
        rows.append([" ".join(words), *wanted, *(text.format(rng.randint(100, 199)) for text in spec.details.values())])
    return rows


def domain_file(name: str, spec: Spec) -> str:
    """The text of its YAML file."""
    lines = ["# An invented domain, written by tools/make_track_domains.py.", "version: 1", f"entities: {name}.csv"]
    lines += ["slots:", *(f"  {slot}: {{constraint: true, requestable: true}}" for slot in spec.constraints)]
    lines += [f"  {slot}: {{requestable: true, weight: 3}}" for slot in spec.details]
    return "\n".join([*lines, f"goals: {{constraints: {list(spec.goal)}}}", ""])


if __name__ == "__main__":
    for name, spec in SPECS.items():
        Path(sys.argv[1], f"{name}.yaml").write_text(domain_file(name, spec), encoding="utf-8")
        with Path(sys.argv[1], f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows(table(name, spec))
