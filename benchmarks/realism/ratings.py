"""The prices of the score, how well the score agrees with real callers' ratings, and the lapses in real calls."""

import dialogue_gym as dg
from benchmarks.inputs import command, corpus, download
from benchmarks.recording import record
from dialogue_gym.estimation.prices import fit_prices

SHOWN_PRICES = (0, 1, 2, 3, 4, 6, 10)


def measure(calls=None):
    train = dg.Corpus(corpus("dstc2-train", calls, database=True))
    prices, curve = fit_prices(download("dstc2"), train.one_domain, list(train))
    yield "prices"
    yield {"A lapse": f"{prices.lapse:g}", "An unasked value": prices.value, "An unasked detail": prices.detail}

    yield "curve"
    yield {"Price of a lapse": "Correlation in train"} | {str(price): f"{curve[price]:.3f}" for price in SHOWN_PRICES}

    yield "correlations"
    for split in "train", "dev":
        for database in True, False:
            figures = command("corpus", "stats", corpus(f"dstc2-{split}", calls, database=database))
            yield {
                "DSTC2": f"{split}, {'with' if database else 'without'} the database",
                "Rated calls": f"{figures['rated_dialogues']:,}",
                "Score": f"{figures['rating_correlation']:.3f}",
                "Classic score": f"{figures['classic_rating_correlation']:.3f}",
            }

    yield "lapses"
    for split in "train", "dev":
        lapses = command("corpus", "score", corpus(f"dstc2-{split}", calls, database=True))["lapses"]
        row = {"DSTC2": split, "All": f"{sum(lapses.values()):.2f}"}
        yield row | {f"`{kind}`": f"{mean:.2f}" for kind, mean in lapses.items()}


if __name__ == "__main__":
    record(measure)
