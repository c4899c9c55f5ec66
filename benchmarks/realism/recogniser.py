"""Error models fitted to Piper and Whisper, beside the real loop. It needs what `agents/speech.py` does.

That script's cache makes a second run far quicker than the first.
"""

import tempfile
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

import dialogue_gym as dg
from benchmarks.recording import record
from dialogue_gym.evaluation.intervals import mean_interval
from dialogue_gym.words.text import split_words

ID = "DialogueGym/TownInfo-Crowd-v2"


def measure(decibels=(20, 5), fit_dialogues=150, dialogues=300, fast_dialogues=10_000, window_turns=50):
    from agents.speech import Line

    with tempfile.TemporaryDirectory() as work:
        yield "recogniser"
        fits = {}
        for snr in decibels:
            corpus = dg.simulate("handcrafted", ID, fit_dialogues, error_model=dg.WordErrors(Line(snr), batched=True))
            fits[snr] = dg.fit("errors", corpus)
            turns = [turn for dialogue in corpus for turn in dialogue.turns if turn.user is not None]
            said = [turn.words for turn in islice(turns, 0, None, max(1, len(turns) // window_turns))][:window_turns]
            cut, whole = (Line(snr, whole_window=is_whole)(said, range(len(said))) for is_whole in (False, True))
            yield {
                "dB": snr,
                "Turns": f"{len(turns):,}",
                "Top act right": f"{1 - fits[snr].parameters.speech.error_rate:.1%}",
                "Word error rate": word_error_rate([turn.words for turn in turns], [turn.word_nbest for turn in turns]),
                f"On {len(said)} turns": word_error_rate(said, cut),
                "The same, whole window": word_error_rate(said, whole),
            }

        yield "loop"
        dg.train(ID, seed=0, out=(on_speech := Path(work) / "speech"))
        gains = []
        for snr, fit in fits.items():
            dg.train(ID, seed=0, out=(on_fit := Path(work) / f"fit-{snr}"), error_model=fit)
            real = {}
            for name, policy in {"handcrafted": "handcrafted", "on `speech`": on_speech, "on the fit": on_fit}.items():
                play = partial(dg.evaluate, policy, ID, error_rate=None)
                real[policy] = slow = play(dialogues, error_model=dg.WordErrors(Line(snr), batched=True))
                fitted, shipped = (play(fast_dialogues, error_model=model) for model in (fit, "speech"))
                yield {
                    "dB": snr,
                    "Policy": name if policy == "handcrafted" else f"trained {name}",
                    "Real success": with_margin(100 * slow.successes),
                    "Under the fit": f"{100 * fitted.success:.1f}",
                    "Under `speech`": f"{100 * shipped.success:.1f}",
                    "Score, real and fit": f"{slow.score:.2f}, {fitted.score:.2f}",
                    "Turns, real and fit": f"{slow.turns:.1f}, {fitted.turns:.1f}",
                }
            ours, theirs = real[on_fit], real[on_speech]
            success = with_margin(100 * (ours.successes.astype(int) - theirs.successes), "+")
            gains.append({"dB": snr, "Success": success, "Score": with_margin(ours.scores - theirs.scores, "+")})

        yield "gain"
        yield from gains


def word_error_rate(sentences, lists):
    pairs = [
        (split_words(said), split_words(heard[0][0] if heard else ""))
        for said, heard in zip(sentences, lists, strict=True)
    ]
    return f"{sum(Levenshtein.distance(*pair) for pair in pairs) / sum(len(said) for said, _ in pairs):.2f}"


def with_margin(values, sign=""):
    low, high = mean_interval(values)
    return f"{np.mean(values):{sign}.1f} ± {(high - low) / 2:.1f}"


if __name__ == "__main__":
    record(measure)
