"""What to tell someone whose training has ended far below the handcrafted policy."""

from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.policies.learning.domains import for_a_set
from dialogue_gym.policies.learning.settings import (
    DEFAULT_ALGORITHM,
    RAW_ALGORITHM,
    SB3_ALGORITHMS,
    SETTLED_LATER,
    AlgorithmSettings,
    load_settings,
)

_FAR_IN_SUCCESS, _FAR_IN_SCORE = 0.1, 3.0
_SHORT = 0.5  # of the default budget


def advise(
    learned: tuple[float, float],
    handcrafted: tuple[float, float],
    settings: AlgorithmSettings,
    options: Options,
    is_warm: bool,
    is_own: bool,
) -> str | None:
    """None unless the gap is wide. Each pair is a success rate and a score; `is_own` is for the caller's algorithm."""
    if learned[0] > handcrafted[0] - _FAR_IN_SUCCESS and learned[1] > handcrafted[1] - _FAR_IN_SCORE:
        return None
    tips = ["more steps", "the default algorithm, to compare with"] if is_own else _tips(settings, options, is_warm)
    return (
        f"This policy is far below the handcrafted one: {learned[0]:.0%} success against {handcrafted[0]:.0%}, "
        f"and a score of {learned[1]:.1f} against {handcrafted[1]:.1f}. Things to try:"
    ) + "".join(f"\n- {tip}" for tip in tips)


def _tips(settings: AlgorithmSettings, options: Options, is_warm: bool) -> list[str]:
    """The likeliest cause comes first."""
    tips, algo, default = [], settings.algo, load_settings(algo=settings.algo)
    default = for_a_set(default, ()) if options.has_several_domains else default
    if algo != RAW_ALGORITHM and options.actions == "full":
        tips.append(f"--algo {RAW_ALGORITHM} --observation acts, as {algo} has to learn every value by itself")
    elif algo != RAW_ALGORITHM and options.observation == "acts":
        tips.append(f"--observation belief, or --algo {RAW_ALGORITHM} --actions full: {algo} reads codes as amounts")
    elif options.observation in ("nbest", "register") and algo in SB3_ALGORITHMS:
        tips.append(f"--observation belief, which tells the policy more than {options.observation} does")
    if callable(options.reward):
        tips.append("the usual reward, as the score does not follow your own")
    is_short = settings.dialogues or settings.steps < _SHORT * default.steps
    usual = f"{default.dialogues:,} dialogues" if default.dialogues else f"{default.steps:,} steps"
    tips.append(f"a larger budget with --steps (the default of {algo} is {usual})" if is_short else "more --steps")
    if algo in (*SB3_ALGORITHMS, RAW_ALGORITHM) and not is_warm:
        tips.append("--warm-start handcrafted, to begin from that policy")
    if algo not in (DEFAULT_ALGORITHM, RAW_ALGORITHM) and options.actions == "summary":
        tips.append(f"--algo {DEFAULT_ALGORITHM}, the default")
    budget = {"seed", "steps", *SETTLED_LATER}
    if settings.model_dump(exclude=budget) != default.model_dump(exclude=budget):
        tips.append("the algorithm's default settings")
    return tips
