"""`agents/speech.py` with the real Piper and Whisper, in the environment that `.ci/run` makes for them."""

import numpy as np
import pytest
import soundfile
from scipy import signal

import dialogue_gym as dg
from agents import speech
from dialogue_gym.words.text import split_words

SENTENCES = ["What is the phone number and the address?", "Thank you, goodbye."]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="module")
def line(cache):
    return speech.Line(30, cache=cache)


def run(*arguments):
    speech.main(list(map(str, arguments)))


def test_clear_speech_is_heard_and_drowned_speech_scores_lower(line, cache):
    clear = line([*SENTENCES, ""], [0, 1, 2])
    assert [split_words(heard[0][0]) for heard in clear[:2]] == list(map(split_words, SENTENCES))
    assert clear[2] == []
    [drowned] = line.listener([speech.Line(-10, cache=cache).sound(SENTENCES[0], 0)])
    assert drowned[0][1] < 0.4 < clear[0][0][1] <= 1


def test_the_line_has_the_noise_asked_for_and_nothing_above_the_telephones_band(cache):
    quiet, noisy = (speech.Line(snr, cache=cache).sound(SENTENCES[0], 0) for snr in (200, 10))
    assert 10 * np.log10(np.mean(np.trim_zeros(quiet.round(6)) ** 2) / np.mean((noisy - quiet) ** 2)) == pytest.approx(
        10, abs=0.5
    )
    hertz, power = signal.welch(noisy, speech.RATE)
    assert power[hertz > 4200].sum() < 1e-3 * power.sum()


def test_what_is_remembered_is_what_would_be_heard_alone(line, cache):
    together = line(SENTENCES, [5, 6])
    [alone] = line.listener([line.sound(SENTENCES[1], 6)])
    assert [text for text, _ in together[1]] == [text for text, _ in alone]
    later = speech.Line(30, cache=cache)
    later.listener._model = None  # it would fail if it were asked
    assert later(SENTENCES, [5, 6]) == together


def test_a_corpus_goes_to_the_fit(cache, tmp_path):
    run("corpus", out := tmp_path / "heard.jsonl", "--dialogues", 1, "--snr", 5, "--cache", cache)
    [dialogue] = dg.Corpus(out)
    turns = [turn for turn in dialogue.turns if turn.user is not None]
    assert any(split_words(turn.words) != split_words(turn.word_nbest[0][0]) for turn in turns)
    assert dg.fit("errors", out).parameters.speech.error_rate > 0


def test_a_spoken_dialogue(line, cache, tmp_path, capsys):
    turns = [tmp_path / "first.wav", tmp_path / "second.flac"]
    for path, text in zip(turns, ["I am looking for a hotel.", SENTENCES[1]], strict=True):
        soundfile.write(path, np.stack([line.voice(text)] * 2, 1), line.voice.rate)
    run(*(command := ["talk", *turns, "--out", tmp_path, "--cache", cache]))
    printed = capsys.readouterr().out.splitlines()
    assert "hotel" in printed[1]
    assert "goodbye" in printed[-1].lower()
    [heard] = line.listener([speech.read_sound(tmp_path / "system-2.wav")])
    assert "bye" in heard[0][0].lower()
    with pytest.raises(SystemExit, match="already holds replies"):
        run(*command)


def test_a_file_that_is_no_short_sound_is_refused(tmp_path):
    (text := tmp_path / "text.wav").write_text("hello")
    soundfile.write(long := tmp_path / "long.wav", np.zeros(31 * 8000), 8000)
    for path, message in (text, "not a sound file"), (long, "at most 30 seconds"), (tmp_path / "none", "no such file"):
        with pytest.raises(SystemExit, match=message):
            run("talk", path)
