"""Table 4: dialogues between the MLP user and the corpus-trained manager."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.datasets.simulation import SimulationMeasures, simulated
from dialogue_gym.domains.domain import Domain
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.registration import FIRST_ID
from dialogue_gym.errors import whole_number
from dialogue_gym.policies.statistical.examples import TRACKER, read_examples
from dialogue_gym.policies.statistical.fitting import learn
from dialogue_gym.policies.statistical.policy import StatisticalPolicy

PAPER = {
    "S1": {"dialogues": 50_000, "SD": 18_400, "NT": 10.4, "DD": 11_550, "TS": 5, "CD": 224},
    "S2": {"dialogues": 50_000, "SD": 4_214, "NT": 12.1, "DD": 3_833, "TS": 7, "CD": 42},
}
# The paper's simulation: every attribute has its own confidence, which takes a long list, and no user hangs up.
SETTING: dict[str, Any] = {
    "domain": "railway",
    "user": "mlp",
    "error_model": "griol",
    "error_rate": None,
    "n_best": 10,
    "tracker": TRACKER,
    "patience": 1_000_000,
}


def paper_options(**given: Any) -> Options:
    """The options that come closest to the paper's setting, with `given` on top."""
    return Options.of(FIRST_ID, **SETTING | given | {"actions": "summary"})


def simulate_scenarios(
    domain: Domain,
    transcripts: Sequence[Transcript],
    options: Options,
    dialogues: int = 50_000,
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
) -> dict[str, dict[str, Any]]:
    """Train a manager on the transcripts, and measure `dialogues` of each scenario, or of the one in `options`."""
    whole_number("dialogues", dialogues, 1)
    played = options.load_domain()
    policy = StatisticalPolicy(learn(read_examples(domain, transcripts), "mlp", seed), played)
    scenarios, figures = [options.scenario] if options.scenario else list(PAPER), {}
    for done, scenario in enumerate(scenarios):
        measures = SimulationMeasures(transcripts)
        for transcript in simulated(policy, replace(options, scenario=scenario), dialogues, seed):
            measures.add(transcript)
            if progress and measures.dialogues % 100 == 0:
                progress((done + measures.dialogues / dialogues) / len(scenarios))
        figures[scenario] = measures.to_dict()
    return figures
