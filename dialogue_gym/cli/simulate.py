"""`simulate`: write a corpus of simulated dialogues."""

import json
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dialogue_gym.cli.options import EnvId, Json, Overwrite, PolicyName, Seed, with_env_options
from dialogue_gym.cli.output import conditions, describe, print_lapses, print_table, progress_bar
from dialogue_gym.errors import InputError
from dialogue_gym.files import note_input, refuse_file

if TYPE_CHECKING:
    from dialogue_gym.acts.transcript import Transcript

_MEASURES = {
    "SD": ("successful dialogues", ","),
    "NT": ("their mean number of turns", ".2f"),
    "DD": ("different ones among them", ","),
    "TS": ("turns of the shortest", ","),
    "CD": ("those that the reference contains", ","),
}


class Format(StrEnum):
    """What `simulate` can write."""

    corpus = "corpus"
    messages = "messages"
    minari = "minari"


@with_env_options
def simulate(
    out: Annotated[Path, typer.Option(help="The file (.jsonl), or the Minari dataset's folder (name-v0).")],
    env_id: EnvId = None,
    policy: PolicyName = "handcrafted",
    dialogues: Annotated[int, typer.Option(help="How many dialogues to play.")] = 1000,
    seed: Seed = 0,
    reference: Annotated[Path | None, typer.Option(help="A corpus to look the dialogues up in, for CD.")] = None,
    form: Annotated[Format, typer.Option("--format", help="Acts, chat for SFT, or for offline RL.")] = Format.corpus,
    sentences: Annotated[bool, typer.Option("--sentences", help="Add each system act's sentence to a corpus.")] = False,
    overwrite: Overwrite = False,
    as_json: Json = False,
    *,
    options: dict[str, Any],
) -> None:
    """Write dialogues between a policy and a simulated user. `evaluate` never meets the same ones."""
    from dialogue_gym.corpus import Corpus, write_corpus
    from dialogue_gym.datasets.simulation import SimulationMeasures, origin, simulated
    from dialogue_gym.domains.sentences import Voice
    from dialogue_gym.policies.loading import load_policy
    from dialogue_gym.tasks.inference.totals import ScoreTotals

    if sentences and form != Format.corpus:
        raise InputError(f"--sentences is for a corpus, and not for --format {form}")
    note_input(reference, "reference")
    if form != Format.minari:
        refuse_file(out, overwrite)
    loaded, chosen = load_policy(policy, env_id, **options)
    measures, totals = SimulationMeasures(Corpus(reference) if reference else None), ScoreTotals()
    with progress_bar() as show:

        def note(transcript: "Transcript") -> "Transcript":
            assert transcript.outcome
            measures.add(transcript)
            totals.add(transcript.outcome)
            if measures.dialogues % 100 == 1:
                show("simulating", measures.dialogues / dialogues, "")
            return transcript

        if form == Format.minari:
            from dialogue_gym.datasets.offline import write_minari

            chosen.load_domain()  # which refuses several
            write_minari(out, loaded, chosen, dialogues, seed, algorithm=policy, overwrite=overwrite, on_dialogue=note)
        elif form == Format.messages:
            from dialogue_gym.datasets.messages import write_messages

            write_messages(out, loaded, chosen, dialogues, seed, overwrite=overwrite, on_dialogue=note)
        else:
            stream = map(note, simulated(loaded, chosen, dialogues, seed))
            stream = map(Voice(chosen.load_domains()).speak, stream) if sentences else stream
            write_corpus(out, chosen.load_domains(), stream, overwrite=overwrite, source=origin(policy, chosen, seed))
    figures = measures.to_dict() | totals.means()
    if as_json:
        print(json.dumps({"policy": policy, **conditions(chosen), "seed": seed, "file": str(out), **figures}))
        return
    print(f"{dialogues:,} dialogues: {describe(chosen)}")
    shown = {key: form for key, form in _MEASURES.items() if figures[key] is not None}
    print_table(None, ([key, label, format(figures[key], style)] for key, (label, style) in shown.items()), 2)
    print("Score {score:.2f}, classic score {classic_score:.2f}".format(**figures))
    print_lapses(figures["lapses"])
    print(f"Wrote {out}")
