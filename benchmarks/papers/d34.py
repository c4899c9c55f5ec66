"""Tables 3.1 and 3.2 of CLASSiC D3.4, on DSTC2."""

from benchmarks.inputs import command, corpus
from benchmarks.recording import record

LINES = {
    "Precision": ("precision", ".2%"),
    "Recall": ("recall", ".2%"),
    "KL": ("kl", ".3f"),
    "User turns per dialogue": ("turns", ".2f"),
    "Perplexity": ("perplexity", ".2f"),
}


def method(figures):
    name, strength = figures["method"], figures["prior_strength"]
    return "Handcrafted" if name is None else f"`{name}`" + (f", {strength:g}" if strength else "")


def measure(dialogues=1000, calls=None):
    train, dev = (corpus(name, calls, database=True) for name in ("dstc2-train", "dstc2-dev"))
    columns = command("paper", "bn-tables", train, dev, "--dialogues", dialogues)["configurations"]
    yield "networks"
    methods = {name: method(figures) for name, figures in columns.items()}
    yield {"Network": "Method, prior strength", **methods, "Widest margin": ""}
    for label, (key, style) in LINES.items():
        margin = max((high - low) / 2 for low, high in (figures[f"{key}_interval"] for figures in columns.values()))
        cells = {name: f"{figures[key]:{style}}" for name, figures in columns.items()}
        yield {"Network": label, **cells, "Widest margin": f"± {margin:{style.replace('.2%', '.1%')}}"}


if __name__ == "__main__":
    record(measure)
