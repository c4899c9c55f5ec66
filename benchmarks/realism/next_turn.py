"""How well each simulator predicts a real caller's next turn, on calls that it was not fitted to."""

from functools import partial

import dialogue_gym as dg
from benchmarks.cells import with_margin
from benchmarks.inputs import FITTED_USERS, corpus
from benchmarks.recording import record


def row(model, result, bigram):
    return {
        "Model": f"`{model}`",
        "Precision": f"{result.precision:.3f}",
        "Recall": f"{result.recall:.3f}",
        "F-score": with_margin(result.f_score, *result.intervals["f_score"], ".3f"),
        "Over bigram": f"{result.f_score / bigram.f_score:.2f}x",
        "Likeliest F": f"{result.likeliest_f_score:.3f}",
        "Perplexity": f"{result.perplexity:,.1f}",
        "In ontology": f"{result.perplexity_in_ontology:,.1f}",
        "KL": f"{result.kl:.3f}",
        "Coverage": f"{result.coverage:.1%}",
    }


def fit(kind, domain, transcripts):
    return dg.fit(kind, (domain, transcripts))


def measure(users=FITTED_USERS, calls=None):
    train, dev, dihana = (corpus(name, calls) for name in ("dstc2-train", "dstc2-dev", "dihana-all"))
    yield "dstc2"
    bigram = dg.realism(dev, "bigram", train=train)
    yield row("bigram", bigram, bigram)
    for user in "standard", *users:
        yield row(user, dg.realism(dev, user), bigram)
    yield "dihana"
    bigram = dg.cross_validate(dg.Bigram, dihana)
    yield row("bigram", bigram, bigram)
    yield row("standard", dg.realism(dihana, "standard"), bigram)
    for user in users:  # the shipped ones have seen every speaker
        yield row(user, dg.cross_validate(partial(fit, user), dihana), bigram)


if __name__ == "__main__":
    record(measure)
