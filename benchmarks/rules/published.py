"""The best policy of three rules in each published setting. --no-search scores the published rules again."""

from benchmarks.inputs import DOMAINS, PYDIAL
from benchmarks.recording import IDS_VERSION, record
from benchmarks.rules.search import Search, comparison
from benchmarks.rules.simple_policies import load_winners, parse_setting
from dialogue_gym.envs.configuration.options import Options

DEFAULT = (
    *(f"{domain}-Crowd-{IDS_VERSION}" for domain in DOMAINS),
    *(f"Dialogue-{IDS_VERSION}, {domain}" for domain in PYDIAL),
)
V0 = tuple(f"{domain}-Agenda-v0, {rate}" for domain in DOMAINS for rate in (0.15,))


def measure(default=DEFAULT, v0=V0, search=True, dialogues=10_000):
    for table, settings in {"default": default, "v0": v0}.items():
        yield table
        for setting in settings:
            env_id, options = parse_setting(setting)
            rules = Search(Options.of(env_id, **options)).run() if search else load_winners()[setting]["rules"]
            yield {"Setting": setting, **comparison(rules, env_id, options, dialogues)}


if __name__ == "__main__":
    record(measure)
