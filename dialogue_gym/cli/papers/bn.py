"""The Bayesian-network user's commands: `network` and `paper bn-tables`."""

import json
import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from dialogue_gym.cli.options import Json, Seed, parse_pairs
from dialogue_gym.cli.output import print_table, progress_bar, ranked_chances

_TABLES = {"3.1": ("ori-T", "mod-T", "H"), "3.2": ("mod-T1", "mod-T2", "mod-T3")}
_LINES = {
    "precision": ("Precision", ".2%"),
    "recall": ("Recall", ".2%"),
    "kl": ("KL", ".4f"),
    "turns": ("Turns per dialogue", ".2f"),
    "perplexity": ("Perplexity", ".2f"),
}


def network(
    source: Annotated[str, typer.Argument(metavar="[NETWORK]", help="dstc2, dihana, handcrafted or a file.")] = "dstc2",
    node: Annotated[str | None, typer.Argument(metavar="[NODE]", help="Without one, list the nodes.")] = None,
    given: Annotated[
        list[str] | None, typer.Argument(metavar="[PARENT=STATE]...", help="Show only the rows with these states.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Read the tables of a Bayesian-network user."""
    from dialogue_gym.users.bn.network import load_network
    from dialogue_gym.users.bn.nodes import NODES

    loaded = load_network(source)
    if node is None:
        listing = {name: {"meaning": each.meaning, "parents": each.parents} for name, each in NODES.items()}
        if as_json:
            print(json.dumps(listing))
            return
        print_table(["node", "parents", "meaning"], ([n, " ".join(e.parents), e.meaning] for n, e in NODES.items()), 3)
        print(f"Show a table with, for example: dialogue-gym network {shlex.quote(source)} mention role=misheard")
        return
    states = parse_pairs(given, "give each parent once, as PARENT=STATE; for example situation=asked")
    rows = loaded.table(node, **states)
    if as_json:
        print(json.dumps(rows))
        return
    lines = ([*row["given"].values(), "fitted" if row["fitted"] else "prior", _chances(row["chances"])] for row in rows)
    header = [*NODES[node].parents, "source", NODES[node].meaning]
    print_table(header, lines, len(header))


def tables(
    train: Annotated[Path, typer.Argument(help="The corpus file to fit to.")],
    test: Annotated[Path, typer.Argument(help="The corpus file to compare with, imported with --database.")],
    dialogues: Annotated[int, typer.Option(help="Simulated dialogues for each configuration.")] = 1000,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Tables 3.1 and 3.2 of D3.4: six ways to set the Bayesian network's parameters."""
    from dialogue_gym.corpus.memory import read_whole
    from dialogue_gym.papers.bn_tables import bn_tables

    with progress_bar() as show:
        result = bn_tables(
            read_whole(train), read_whole(test), dialogues, seed, lambda name, done: show("Fitting", done, name)
        )
    if as_json:
        print(json.dumps(result))
        return
    for number, names in _TABLES.items():
        columns = [result["configurations"][name] for name in names]
        lines = (
            [label, *(_ranged(column, key, style) for column in columns)] for key, (label, style) in _LINES.items()
        )
        print_table([f"Table {number}", *names], lines)
        print()
    print(f"Real dialogues have {_ranged(result['real'], 'turns', '.2f')} user turns. Margins are half a 95% interval.")


def _ranged(figures: dict[str, Any], key: str, style: str) -> str:
    low, high = figures[f"{key}_interval"]
    return f"{figures[key]:{style}} ± {(high - low) / 2:{style}}"


def _chances(chances: dict[str, float]) -> str:
    if list(chances) == ["no", "yes"]:
        return f"{chances['yes']:.3f}"
    return ranked_chances(chances) or "all alike"
