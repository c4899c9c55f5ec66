"""`corpus decode`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from dialogue_gym.cli.options import Json, Overwrite
from dialogue_gym.cli.output import print_table

_FIGURES = {
    "transcript_f_score": "F-score from transcripts",
    "f_score": "F-score from the recogniser's lists",
    "simulated_f_score": "F-score from simulated lists",
    "corpus_f_score": "F-score of the corpus's own top acts",
    "word_error_rate": "word error rate",
    "simulated_word_error_rate": "simulated word error rate",
}


def decode(
    file: Annotated[Path, typer.Argument(metavar="CORPUS", help="A corpus with transcripts or lists of words.")],
    decoder: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A file from `fit words`. The default is the shipped decoder.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Also write the corpus with the decoder's n-best lists.")] = None,
    overwrite: Overwrite = False,
    as_json: Json = False,
) -> None:
    """Decode a corpus's words into acts, and report how often the items are right."""
    from dialogue_gym.corpus import Corpus, write_corpus
    from dialogue_gym.domains.tables.table import tidy
    from dialogue_gym.files import refuse_file
    from dialogue_gym.words.measures import decoded, decoding_figures
    from dialogue_gym.words.model import load_words_model

    corpus, model = Corpus(file), load_words_model(decoder)
    if out:
        refuse_file(out, overwrite)
    figures = decoding_figures(corpus, model)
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
    )
    print_table(["", *columns], rows)
