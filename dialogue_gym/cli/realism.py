"""`realism` and `corpus score`."""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dialogue_gym.cli.options import Json, Overwrite, Seed, check_plot, with_env_options
from dialogue_gym.cli.output import print_lapses, print_table, with_progress
from dialogue_gym.errors import InputError
from dialogue_gym.files import atomic_path

if TYPE_CHECKING:
    from dialogue_gym.corpus import Corpus

_CorpusFile = Annotated[Path, typer.Argument(metavar="CORPUS", help="A corpus file.")]
_OUTCOMES = {
    "length": ("user turns", ".2f"),
    "success": ("success", ".1%"),
    "wrong_entity": ("ends on a wrong entity", ".1%"),
    "score": ("score", ".2f"),
    "classic_score": ("classic score", ".2f"),
    "total_lapses": ("lapses", ".2f"),
}
_OF_SEVERAL = {"pooled_f_score": "pooled F-score of slots", "turn_accuracy": "turn accuracy of slots"}
_ERRORS = {
    "turn_error_rate": "wrong top hypotheses",
    "missed_first": "value missed when first said",
    "missed_again": "value missed after a miss",
    "again_over_first": "ratio of the two",
}
_FEWEST_CASES = 20  # of an act type, for its miss rate to be shown
_AGREEMENTS = {
    "outcome_agreement": "success, per dialogue",
    "label_agreement": "goal labels, per turn",
    "change_agreement": "whether the goal changed",
    "final_goal_agreement": "the final goal's constraints",
}


@with_env_options
def realism(
    corpus: _CorpusFile,
    train: Annotated[
        Path | None, typer.Option(help="The corpus that --user bigram learns from, and whose parts --by compares.")
    ] = None,
    policy: Annotated[
        str | None,
        typer.Option(help="Also compare whole dialogues, played with this policy. `clone` fits one to the corpus."),
    ] = None,
    by: Annotated[
        list[str] | None, typer.Option(metavar="NOTE", help="Compare the parts that this note splits the corpus into.")
    ] = None,
    dialogues: Annotated[int, typer.Option(min=1, help="How many dialogues to play with --policy.")] = 2000,
    samples: Annotated[int, typer.Option(help="Replies drawn for each real turn.")] = 200,
    plot: Annotated[Path | None, typer.Option(help="Draw the comparison in this file: PNG, SVG or PDF.")] = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
    as_json: Json = False,
    *,
    options: dict[str, Any],
) -> None:
    """Compare a simulator, or the bigram baseline, with the real callers of a corpus.

    The default user is agenda, and the other options are those of the -v1 ids.
    """
    from dialogue_gym.corpus.memory import read_whole
    from dialogue_gym.domains.sets.model import DomainSet
    from dialogue_gym.domains.tables.table import tidy
    from dialogue_gym.envs.configuration.options import Options
    from dialogue_gym.evaluation import realism as measures
    from dialogue_gym.evaluation.realism.errors import compare_errors
    from dialogue_gym.evaluation.realism.restaging import CLONE, Restaging, compare_parts, has_lists

    user = options.setdefault("user", "agenda")
    if isinstance(user, type):
        raise InputError("a simulator class gives no probabilities, so it cannot be replayed; name a fitted user")
    if policy is None and (
        unused := sorted(options.keys() - {"user", "attention", "error_model", "error_rate"}) + ["by"] * bool(by)
    ):
        raise InputError(f"--{unused[0].replace('_', '-')} sets up whole dialogues, so it needs --policy")
    if policy is not None and user == "bigram":
        raise InputError("the bigram has no goal or values, so it cannot hold whole dialogues; leave out --policy")
    check_plot(plot, overwrite, corpus, train)
    real = read_whole(corpus)
    names_errors = bool(options.keys() & {"error_model", "error_rate"})
    if names_errors and policy is None and not has_lists(real):
        raise InputError(f"{real.path} has no n-best lists, so an error option needs --policy")
    # Fitted files are read here, once, for all that follows.
    chosen = Options.of(**options)
    model = options["user"] = chosen.load_user()
    if "error_model" in options:
        options["error_model"] = chosen.load_error_model()
    staged = None if policy is None else Restaging.of(real, policy, seed, **options)
    seen = train if user == "bigram" or policy is None else None
    replayed = real.domain, with_progress(real)
    turns = measures.realism(
        replayed, model, train=seen, samples=samples, seed=seed, attention=options.get("attention", "fitted")
    )
    figures, whole = {"corpus": real.name, "user": user, **turns.to_dict()}, None
    figures["seen_in_fit"] = seen.resolve() == corpus.resolve() if seen else _was_fitted_on(model, real)
    if staged:
        domain, played = staged.options.load_domains(), with_progress(staged.play(dialogues, seed))
        sample = partial(measures.DialogueSample.of, scoring=staged.options.scoring)
        whole = sample(real.domain, real), sample(domain, played)
        setting = {"policy": policy, "domain": domain.name, "goals": "the corpus's" if staged.goals else "drawn"}
        figures["whole_dialogues"] = setting | measures.compare_dialogues(*whole, seed)
        if by or train or policy == CLONE:
            figures["parts"] = compare_parts(
                read_whole(train) if train else real, by or None, dialogues, seed, **options
            )
    if (staged or names_errors) and has_lists(real) and not (staged and isinstance(real.domain, DomainSet)):
        figures["errors"] = compare_errors(real, options.get("error_model", "speech"), options.get("error_rate"), seed)
    title = tidy(f"{user} against {real.name}: {turns.dialogues:,} dialogues, {turns.user_turns:,} user turns")
    if plot:
        from dialogue_gym.evaluation.realism.plot import draw

        with atomic_path(plot, overwrite) as unfinished:
            draw(title, turns, whole).savefig(unfinished, dpi=120)
    if as_json:
        print(json.dumps(figures))
        return
    print(title)
    if figures["seen_in_fit"]:
        print("It was fitted on these dialogues, so the figures flatter it; compare it with other dialogues instead.")
    _print_turns(figures)
    if whole:
        _print_dialogues(figures["whole_dialogues"])
    for note, parts in figures.get("parts", {}).items():
        _print_parts(note, parts)
    if "errors" in figures:
        _print_errors(figures["errors"])
    if plot:
        print(f"Wrote {plot}")


def score(corpus: _CorpusFile, as_json: Json = False) -> None:
    """Infer goals and success from the acts alone, and compare them with what the corpus records."""
    from dialogue_gym.corpus import Corpus
    from dialogue_gym.domains.tables.table import tidy
    from dialogue_gym.tasks.inference.agreement import score_corpus

    opened = Corpus(corpus)
    figures = score_corpus(opened.domain, with_progress(opened))
    if as_json:
        print(json.dumps({"name": opened.name} | figures))
        return
    print(tidy(f"{opened.name}: {figures['dialogues']:,} dialogues, judged from their acts"))
    if figures["dialogues"]:
        scores = "score {score:.2f} (scoring {scoring}), classic score {classic_score:.2f}".format(**figures)
        print(f"Success {figures['success']:.1%}, {scores}, goal changed in {figures['goal_change']:.1%}")
        print_lapses(figures["lapses"])
    if by_domain := figures["success_by_domain"]:
        print(tidy("Success by domain: " + ", ".join(f"{name} {share:.1%}" for name, share in by_domain.items())))
    if figures["failures"]:
        print("Failures: " + ", ".join(f"{reason} ({count:,})" for reason, count in figures["failures"].items()))
    if known := {label: figures[key] for key, label in _AGREEMENTS.items() if figures[key] is not None}:
        print("Agreement with the corpus on")
        print_table(None, (["  " + label, f"{share:.1%}"] for label, share in known.items()))


def _was_fitted_on(user: Any, corpus: "Corpus") -> bool:
    """Going by the corpora's names. An imported split named `all` holds every other split."""
    from pydantic import RootModel

    from dialogue_gym.domains.sets.acts import domains_in
    from dialogue_gym.fitted import Fitted, load_fitted
    from dialogue_gym.users.loading import default_corpus, shipped_file

    if not isinstance(user, Fitted):
        if user not in ("agenda", "bn", "mlp", "mixed", "crowd"):
            return False
        kind: Any = "agenda" if user in ("mixed", "crowd") else user
        members = domains_in(corpus.domain)
        user = load_fitted(shipped_file(kind, default_corpus(members[0], len(members) > 1)), kind, RootModel[Any])
    if (seen := user.corpus) is None:
        return False
    return seen.name in (corpus.name, corpus.name.rpartition("-")[0] + "-all")


def _ranged(figures: dict[str, Any], name: str, style: str = ".3f") -> str:
    low, high = figures[f"{name}_interval"]
    return f"{figures[name]:{style}} ({low:{style}} to {high:{style}})"


def _print_turns(figures: dict[str, Any]) -> None:
    both = {"precision": "precision", "recall": "recall", "f_score": "F-score"}
    rows = [[f"  {label}", _ranged(figures, key), _ranged(figures, f"likeliest_{key}")] for key, label in both.items()]
    rows += [
        ["  perplexity", _ranged(figures, "perplexity", ".2f")],
        ["    within the ontology", _ranged(figures, "perplexity_in_ontology", ".2f")],
        ["  KL dissimilarity", _ranged(figures, "kl")],
        ["  turns it can produce", _ranged(figures, "coverage", ".1%")],
    ]
    rows += [[f"  {label}", _ranged(figures, key)] for key, label in _OF_SEVERAL.items() if key in figures]
    print_table(["Next turn (95% intervals)", "sampled", "most likely"], rows, 3)


def _print_dialogues(figures: dict[str, Any]) -> None:
    real, simulated = both = figures["real"], figures["simulated"]
    outcomes = _OUTCOMES | {"score": (f"score, with scoring {figures['scoring']}", ".2f")}
    rows = [[f"  {label}", *(_ranged(side, key, style) for side in both)] for key, (label, style) in outcomes.items()]
    lengths = [side.get("length_by_domains", {}) for side in both]
    rows[1:1] = [
        [
            f"    with {size} domain{'s' * (size != '1')}",
            *(f"{own[size]:.2f}" if size in own else "-" for own in lengths),
        ]
        for size in sorted(lengths[0] | lengths[1])
    ]
    for kind in real["acts"] | simulated["acts"]:
        rows.append([f"  turns with {kind}", *(f"{side['acts'].get(kind, 0):.1%}" for side in both)])
    rows += [
        ["  simulated / real length", _ranged(figures, "length_ratio")],
        ["  Cramér-von Mises", _ranged(figures, "cramer_von_mises")],
    ]
    heading = f"Whole dialogues, with {figures['goals']} goals"
    print_table([heading, "real", f"simulated ({simulated['dialogues']:,})"], rows, 3)


def _print_parts(note: str, parts: dict[str, Any]) -> None:
    shown = ("length", "success", "wrong_entity")
    rows = [
        [
            f"  {value}",
            *(
                f"{part['real'][key]:{_OUTCOMES[key][1]}} / {part['simulated'][key]:{_OUTCOMES[key][1]}}"
                for key in shown
            ),
        ]
        for value, part in parts.items()
    ]
    print_table([f"By {note}: real / simulated", *(_OUTCOMES[key][0] for key in shown)], rows, 4)


def _print_errors(figures: dict[str, Any]) -> None:
    sides = figures["real"], figures["simulated"]
    rows = {label: [side[name] for side in sides] for name, label in _ERRORS.items()}
    for kind, cases in figures["cases"].items():
        if cases >= _FEWEST_CASES:
            rows[f"missed: {kind} ({cases:,})"] = [side["miss_rates"][kind] for side in sides]
    for name in figures["real"]["joint_goal_accuracy"]:
        rows[f"joint goal accuracy: {name}"] = [side["joint_goal_accuracy"][name] for side in sides]
    shown = ([f"  {label}", *("-" if each is None else f"{each:.3f}" for each in row)] for label, row in rows.items())
    print_table([f"Errors, in {figures['lists']:,} lists", "real", "simulated"], shown)
