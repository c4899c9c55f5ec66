"""Showing a fitted agenda user."""

from typing import Any

from dialogue_gym.cli.output import LEAST_SHOWN, ranked_chances
from dialogue_gym.domains.table import tidy
from dialogue_gym.fitted import Fitted
from dialogue_gym.users.agenda.profile import Profile


def print_fit(fitted: Fitted[Profile]) -> None:
    visits = fitted.training["visits"]
    print(f"\n{'decision point':<32}{'visits':>9}  estimate (options under {LEAST_SHOWN:g} are left out)")
    for name, count in visits.items():
        print(f"{name:<32}{count:9,.1f}  {tidy(_estimate(fitted.parameters.points[name]))}")
    print(f"The other {len(fitted.parameters.points) - len(visits)} points were never visited, and keep the prior.\n")
    for role, figures in fitted.figures.items():
        print(
            f"{role:<8}  {figures['user_turns']:7,} turns, coverage {figures['coverage']:.1%}, "
            f"log-likelihood {figures['log_likelihood']:.3f} per covered turn"
        )


def _estimate(given: Any) -> str:
    return ranked_chances(given) if isinstance(given, dict) else f"go on {given:.3f}"
