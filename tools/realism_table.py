"""Print the table of docs/realism.md: python tools/realism_table.py DATA_FOLDER"""

import argparse

from dialogue_gym.estimation.refit import USER_FITS, dihana_by_folds, open_corpora
from dialogue_gym.evaluation.realism import Bigram, Realism, cross_validate, realism

COLUMNS = (
    "Corpus",
    "Model",
    "Precision",
    "Recall",
    "F-score",
    "Over bigram",
    "Likeliest F",
    "Perplexity",
    "In ontology",
    "KL",
    "Coverage",
)


def print_row(corpus: str, model: str, result: Realism, bigram: Realism) -> None:
    low, high = result.intervals["f_score"]
    print(
        f"| {corpus} | `{model}` | {result.precision:.3f} | {result.recall:.3f} "
        f"| {result.f_score:.3f} ± {(high - low) / 2:.3f} | {result.f_score / bigram.f_score:.2f}x "
        f"| {result.likeliest_f_score:.3f} | {result.perplexity:,.1f} | {result.perplexity_in_ontology:,.1f} "
        f"| {result.kl:.3f} | {result.coverage:.1%} |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="holds DSTC2's and DIHANA's downloads")
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    with open_corpora(parser.parse_args().folder) as corpora:
        bigram = realism(corpora.dstc2_dev, "bigram", train=corpora.dstc2_train)
        print_row("DSTC2 dev", "bigram", bigram, bigram)
        for user in "standard", *USER_FITS:
            print_row("", user, realism(corpora.dstc2_dev, user), bigram)
        bigram = cross_validate(Bigram, corpora.dihana)
        print_row("DIHANA, five folds", "bigram", bigram, bigram)
        print_row("", "standard", realism(corpora.dihana, "standard"), bigram)
        for user in USER_FITS:
            print_row("", user, dihana_by_folds(user, corpora), bigram)


if __name__ == "__main__":
    main()
