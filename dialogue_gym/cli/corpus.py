"""`corpus import`, `corpus stats` and `corpus track`."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dialogue_gym.cli.decode import decode
from dialogue_gym.cli.options import Json, Overwrite
from dialogue_gym.cli.output import print_table, with_progress
from dialogue_gym.files import note_input, refuse_file

if TYPE_CHECKING:
    from dialogue_gym.acts.transcript import Transcript
    from dialogue_gym.domains.domain import Domain
    from dialogue_gym.domains.sets.model import DomainSet

app = typer.Typer(help="Import and describe corpora of dialogues.", no_args_is_help=True)
importers = typer.Typer(help="Turn a public corpus or a table of turns into a corpus file.", no_args_is_help=True)
app.add_typer(importers, name="import")
app.command()(decode)

_Download = Annotated[Path, typer.Argument(help="The archive, or the folder it unpacks to.")]
_Dialogues = Annotated[Path, typer.Argument(help="The zip, the folder it unpacks to, or the JSON file of dialogues.")]
_Split = Annotated[str, typer.Option(help="train, validation, test or all.")]
_Out = Annotated[Path, typer.Option(help="The corpus file to write (.jsonl).")]

_FIGURES = {
    "dialogues": ("dialogues", ","),
    "user_turns": ("user turns", ","),
    "turns_per_dialogue": ("user turns per dialogue", ".2f"),
    "several_act_types": ("turns with several act types", ".1%"),
    "no_act": ("turns with no act", ".1%"),
    "top_accuracy": ("top hypothesis exactly right", ".1%"),
    "oracle_accuracy": ("truth anywhere in the list", ".1%"),
    "mean_list_length": ("mean list length", ".2f"),
    "mean_top_score": ("mean top score", ".3f"),
    "calibration_error": ("calibration error of the top score", ".3f"),
    "goal_change": ("dialogues with a goal change", ".1%"),
    "success": ("dialogues that succeeded", ".1%"),
    "reply_classes": ("classes of system reply", ","),
    "rated_dialogues": ("dialogues with a rating", ","),
    "rating_correlation": ("correlation of the score with the rating", ".3f"),
    "classic_rating_correlation": ("the same for the classic score", ".3f"),
}
_PLACES = {"system": "system acts", "user": "user acts", "nbest": "n-best lists", "goals": "goals"}
_MAX_SHOWN = 8


@importers.command()
def dstc2(
    path: _Download,
    out: _Out,
    split: Annotated[str, typer.Option(help="train, dev or test.")] = "train",
    database: Annotated[Path | None, typer.Option(help="A table of the restaurants: SQLite, CSV or JSON.")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Import DSTC2: calls to a restaurant system, with goals and n-best lists."""
    from dialogue_gym.corpus.dstc2.importer import SOURCE, read_dstc2

    _begin_import(path, out, overwrite, database)
    _finish_import(*read_dstc2(path, split, database), f"dstc2-{split.lower()}", SOURCE, out, overwrite, as_json)


@importers.command()
def dihana(
    path: _Download,
    out: _Out,
    split: Annotated[str, typer.Option(help="all, a fold (fold1 to fold5) or the other four (not1 to not5).")] = "all",
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Import DIHANA: Wizard-of-Oz dialogues about Spanish trains."""
    from dialogue_gym.corpus.dihana.importer import SOURCE, read_dihana

    _begin_import(path, out, overwrite)
    _finish_import(*read_dihana(path, split), f"dihana-{split.lower()}", SOURCE, out, overwrite, as_json)


@importers.command()
def multiwoz(
    path: _Dialogues,
    out: _Out,
    database: Annotated[Path, typer.Option(help="The folder of its databases, such as hotel_db.json.")],
    split: _Split = "all",
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Import MultiWOZ 2.1: typed dialogues about hotels, restaurants, attractions, trains and taxis."""
    from dialogue_gym.corpus.convlab.importer import MULTIWOZ_SOURCE, read_multiwoz

    _begin_import(path, out, overwrite)
    notes: list[str] = []
    domains, transcripts = read_multiwoz(path, database, split, notes=notes)
    name = _split_name(domains.name, transcripts)
    _finish_import(domains, transcripts, name, MULTIWOZ_SOURCE, out, overwrite, as_json, notes)


@importers.command()
def unified(
    path: _Dialogues,
    out: _Out,
    split: _Split = "all",
    database: Annotated[
        Path | None, typer.Option(help="A table of the entities, a zip that holds one, or MultiWOZ's folder.")
    ] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Import a corpus in ConvLab's unified format, such as CamRest676."""
    from dialogue_gym.corpus import read_unified

    _begin_import(path, out, overwrite, database)
    notes: list[str] = []
    domain, transcripts = read_unified(path, split, database, notes=notes)
    name, source = _split_name(path.stem or domain.name, transcripts), f"{path.name}, in ConvLab's unified format"
    _finish_import(domain, transcripts, name, source, out, overwrite, as_json, notes)


@importers.command("csv")
def table_of_turns(
    path: Annotated[Path, typer.Argument(help="A CSV file or a workbook, with a row for each turn.")],
    out: _Out,
    domain: Annotated[str | None, typer.Option(help="A built-in name or a file. Default: what the acts name.")] = None,
    table: Annotated[str | None, typer.Option(help="The sheet, in a workbook that has several.")] = None,
    encoding: Annotated[str | None, typer.Option(help="Such as cp1252. Default: found from the file.")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Import a table with the columns dialogue_id, speaker and act, and perhaps turn and text."""
    from dialogue_gym.corpus import read_turns

    _begin_import(path, out, overwrite)
    notes: list[str] = []
    found = read_turns(path, domain, table=table, encoding=encoding, notes=notes)
    _finish_import(*found, path.stem, path.name, out, overwrite, as_json, notes)


@app.command()
def stats(file: Annotated[Path, typer.Argument(help="A corpus file.")], as_json: Json = False) -> None:
    """Check a corpus and describe it."""
    from dialogue_gym.corpus import Corpus
    from dialogue_gym.evaluation.ratings import corpus_stats

    corpus = Corpus(file)
    _report({"name": corpus.name, **corpus_stats(corpus.domain, with_progress(corpus))}, as_json)


@app.command("track")
def track_goals(
    file: Annotated[Path, typer.Argument(help="A corpus file with n-best lists.")],
    tracker: Annotated[str | None, typer.Option(help="focus (the default), bayes, his or buds.")] = None,
    as_json: Json = False,
) -> None:
    """Run a belief tracker on a corpus's n-best lists, and report how often it has the goal right."""
    from dialogue_gym.corpus import Corpus
    from dialogue_gym.domains.tables.table import tidy
    from dialogue_gym.envs.configuration.options import Options
    from dialogue_gym.evaluation.tracking import track

    corpus, tracker = Corpus(file), tracker or Options.tracker
    figures: dict[str, Any] = {"name": corpus.name, "tracker": tracker}
    figures |= track(corpus.one_domain, with_progress(corpus), tracker)
    if as_json:
        print(json.dumps(figures))
        return
    print(f"{tidy(corpus.name)}: the {tracker} tracker on {figures['turns']:,} turns")
    shares = [("joint goal accuracy", figures["joint_goal_accuracy"]), *figures["slot_accuracy"].items()]
    print_table(None, ([f"  {tidy(name)}", f"{share:.3f}"] for name, share in shares))


def _split_name(corpus: str, transcripts: list["Transcript"]) -> str:
    splits = {transcript.notes.get("split", "all") for transcript in transcripts}
    return f"{corpus}-{splits.pop() if len(splits) == 1 else 'all'}"


def _begin_import(path: Path, out: Path, overwrite: bool, database: Path | None = None) -> None:
    for source in filter(None, (path, database)):
        note_input(source)
    refuse_file(out, overwrite)
    if sys.stderr.isatty():
        print(f"Reading {path}", file=sys.stderr)


def _finish_import(
    domain: "Domain | DomainSet",
    transcripts: list["Transcript"],
    name: str,
    source: str,
    out: Path,
    overwrite: bool,
    as_json: bool,
    notes: Sequence[str] = (),
) -> None:
    from dialogue_gym.corpus import write_corpus
    from dialogue_gym.corpus.stats import describe_corpus
    from dialogue_gym.domains.tables.table import tidy

    write_corpus(out, domain, transcripts, name, overwrite, source)
    _report({"name": name, "file": str(out), **describe_corpus(domain, transcripts), "notes": notes}, as_json)
    if not as_json:
        print(*map(tidy, notes), f"Wrote {out}", sep="\n")


def _report(figures: dict[str, Any], as_json: bool) -> None:
    from dialogue_gym.domains.tables.table import tidy

    if as_json:
        print(json.dumps(figures))
        return
    print(tidy(figures["name"]))
    known = [(title, figures[key], style) for key, (title, style) in _FIGURES.items() if figures.get(key) is not None]
    print_table(None, ([f"  {title}", format(figure, style)] for title, figure, style in known))
    for side, counts in figures["acts"].items():
        rare = figures["rare_acts"][side]
        print(f"{side.capitalize()} acts: {_listed({kind: n for kind, n in counts.items() if kind not in rare})}")
        if rare:
            print(f"  rare: {_listed(rare)}")
    outside = {place: found["slots"] | found["values"] for place, found in figures["outside_ontology"].items()}
    print("Outside the ontology:" + ("" if any(outside.values()) else " nothing"))
    for place, counts in outside.items():
        if counts:
            print("  " + tidy(f"{sum(counts.values()):,} in {_PLACES[place]}: {_listed(counts, _MAX_SHOWN)}"))


def _listed(counts: dict[str, int], most: int | None = None) -> str:
    shown = [f"{name[:60]} ({n:,})" for name, n in sorted(counts.items(), key=lambda pair: -pair[1])[:most]]
    more = f", and {len(counts) - len(shown):,} more (see --json)" if len(counts) > len(shown) else ""
    return ", ".join(shown) + more or "none"
