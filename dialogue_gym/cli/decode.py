"""`decode`, for one sentence, and `corpus decode`."""

import json
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from dialogue_gym.cli.options import Json, Overwrite
from dialogue_gym.cli.output import print_table

_FIGURES = {
    "transcript_f_score": "F-score from transcripts",
    "typed_f_score": "F-score of slots, read as typed text",
    "sure_but_wrong": "wrong among the values read at 0.9",
    "f_score": "F-score from the recogniser's lists",
    "simulated_f_score": "F-score from simulated lists",
    "corpus_f_score": "F-score of the corpus's own top acts",
    "word_error_rate": "word error rate",
    "simulated_word_error_rate": "simulated word error rate",
}

_Decoder = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A file from `fit words`. The default is the shipped decoder.")
]


def decode_text(
    text: Annotated[str, typer.Argument(help="What a person has typed.")],
    domain: Annotated[str, typer.Option(metavar="NAME|FILE", help="A domain, or a set of them.")] = "towninfo",
    after: Annotated[str, typer.Option(metavar="ACT", help="The system act that the text replies to.")] = "hello()",
    today: Annotated[
        datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="DATE", help="For words such as 'tomorrow'.")
    ] = None,
    decoder: _Decoder = None,
    as_json: Json = False,
) -> None:
    """Show the scored acts that a sentence is taken for."""
    from dialogue_gym.domains.tables.table import tidy
    from dialogue_gym.words.typed.reader import TextReader

    nbest = TextReader(domain, decoder).understand(text, after, today=today and today.date())
    if as_json:
        print(json.dumps({"nbest": [[str(act), round(score, 4)] for act, score in nbest]}))
        return
    for act, score in nbest:
        print(f"{score:.2f}  {tidy(str(act))}")


def decode(
    file: Annotated[Path, typer.Argument(metavar="CORPUS", help="A corpus with transcripts or lists of words.")],
    decoder: _Decoder = None,
    out: Annotated[Path | None, typer.Option(help="Also write the corpus with the decoder's n-best lists.")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Decode a corpus's words into acts, and report how often the items are right."""
    from dialogue_gym.corpus import Corpus, write_corpus
    from dialogue_gym.domains.sets.model import DomainSet
    from dialogue_gym.domains.tables.table import tidy
    from dialogue_gym.files import refuse_file
    from dialogue_gym.words.measures import decoded, decoding_figures
    from dialogue_gym.words.model import load_words_model
    from dialogue_gym.words.typed.labelled import count_readings, figures_from, judged, typed_turns

    corpus, model = Corpus(file), load_words_model(decoder)
    if out:
        refuse_file(out, overwrite)
    # The turns of several domains are read only as typed text.
    is_set = isinstance(corpus.domain, DomainSet) and not out
    figures = {} if is_set else decoding_figures(corpus, model)
    readings = judged(corpus.domain, typed_turns(corpus.domain, corpus), model)
    counts = count_readings(readings)
    figures = {"transcripts": counts["turns"], "lists": 0} | figures | figures_from(counts)
    if out:
        write_corpus(out, corpus.one_domain, decoded(corpus, model), corpus.name, overwrite, corpus.source)
    if as_json:
        print(json.dumps({"name": corpus.name, **figures, **({"file": str(out)} if out else {})}))
        return
    print(f"{figures['transcripts']:,} transcripts and {figures['lists']:,} lists of words")
    print_decoding({tidy(corpus.name): figures})
    if out:
        print(f"Wrote {out}")


def print_decoding(columns: dict[str, dict[str, Any]]) -> None:
    """A column for each set of figures."""
    rows = (
        [label, *("-" if figures[key] is None else f"{figures[key]:.3f}" for figures in columns.values())]
        for key, label in _FIGURES.items()
        if all(key in figures for figures in columns.values())
    )
    print_table(["", *columns], rows)
