"""`export`."""

import json
from typing import Annotated, Any

import typer

from dialogue_gym.cli.options import Json, with_env_options


@with_env_options
def export(
    run: Annotated[str, typer.Argument(metavar="RUN", help="A run folder that `train` wrote.")],
    out: Annotated[str, typer.Option(metavar="FILE", help="The file to write, such as policy.onnx.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
    as_json: Json = False,
    *,
    options: dict[str, Any],
) -> None:
    """Write a trained policy as one ONNX file, with its domain and options, which runs without torch."""
    from dialogue_gym.acts.transcript import printable
    from dialogue_gym.policies.deployment import exporting

    file = exporting.export(run, out, overwrite=overwrite, **options)
    size = file.stat().st_size
    if as_json:
        print(json.dumps({"run": run, "out": out, "bytes": size}))
    else:
        print(printable(f"Wrote {out} ({size / 1000:,.0f} kB). Try it with `dialogue-gym chat --policy {out}`."))
