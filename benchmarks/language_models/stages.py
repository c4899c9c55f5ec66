"""Training with `agents/language_model.py`, and a row for each stage."""

import json
from pathlib import Path

import numpy as np

import dialogue_gym as dg
from dialogue_gym.evaluation.intervals import mean_interval

ID, OPTIONS = "TownInfo-Crowd-v2", {"error_rate": 0.0}


def stages(folder, name, teacher_dialogues, steps, dialogues):
    from agents import language_model  # which needs the trl extra

    teacher = dg.evaluate("handcrafted", ID, dialogues, **OPTIONS)
    yield {
        "Policy": "teacher",
        "Trained on": "",
        "CPU-minutes": "",
        "Success": f"{teacher.success:.1%}",
        "Malformed": "",
        "Lapses": f"{teacher.total_lapses:.2f}",
        "Score": _with_margin(teacher.scores),
        "Less the row above": "",
    }
    earlier = teacher.scores
    for stage, model, tokenizer in language_model.learn(folder, name, ID, teacher_dialogues, steps, **OPTIONS):
        played = language_model.play(model, tokenizer, ID, dialogues, **OPTIONS)
        Path(folder, f"{stage.lower()}-dialogues.txt").write_text("\n\n".join(str(each.transcript) for each in played))
        state = json.loads(Path(folder, stage.lower(), "trainer_state.json").read_text())
        scores = np.array([each.outcome.score for each in played])
        yield {
            "Policy": f"{model.num_parameters() / 1e6:.3g}M weights, after {stage}",
            "Trained on": f"{teacher_dialogues:,} dialogues" if stage == "SFT" else f"{steps} steps",
            "CPU-minutes": f"{state['log_history'][-1]['cpu_seconds'] / 60:.0f}",
            "Success": f"{np.mean([each.outcome.success for each in played]):.1%}",
            "Malformed": f"{sum(each.malformed for each in played) / sum(each.calls for each in played):.1%}",
            "Lapses": f"{np.mean([sum(each.outcome.lapses.values()) for each in played]):.2f}",
            "Score": _with_margin(scores),
            "Less the row above": _with_margin(scores - earlier, "+"),
        }
        earlier = scores


def _with_margin(values, sign=""):
    return f"{values.mean():{sign}.2f} ± {mean_interval(values)[1] - values.mean():.2f}"
