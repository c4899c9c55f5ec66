"""`refit`: fit again every model that ships."""

import json
from pathlib import Path
from typing import Annotated

import typer

from dialogue_gym.cli.options import Json
from dialogue_gym.cli.output import progress_bar


def refit(
    folder: Annotated[
        Path, typer.Argument(metavar="DATA_FOLDER", help="Holds the downloads of DSTC2, DIHANA and MultiWOZ.")
    ],
    out: Annotated[Path | None, typer.Option(help="Write to this folder, and leave the package as it is.")] = None,
    only: Annotated[list[str] | None, typer.Option(metavar="KIND", help="Such as agenda; may be repeated.")] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace files: without --out, the package's.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Refit the models that ship in the package, from DSTC2, DIHANA and MultiWOZ."""
    from dialogue_gym.estimation import refit as refitting

    with progress_bar() as show:
        fits = refitting.refit(
            folder, out, only or refitting.KINDS, overwrite, lambda name, done: show("fitting", done, name)
        )
    if as_json:
        print(json.dumps({str(path): fit.model_dump(exclude={"parameters"}) for path, fit in fits.items()}))
        return
    for path, fitted in fits.items():
        figures = fitted.held_out.get("realism")
        held_out = (
            " (held out: F-score {f_score:.3f}, perplexity {perplexity:.1f})".format(**figures) if figures else ""
        )
        print(f"Wrote {path}{held_out}")
