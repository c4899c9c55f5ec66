import json
import random

import pytest

import dialogue_gym as dg
from dialogue_gym.corpus.memory import MemoryCorpus
from dialogue_gym.words.fitting import fit
from dialogue_gym.words.measures import decoding_figures
from dialogue_gym.words.model import load_words_model

REPLIES = [
    ("inform(food=Thai)", "i crave siamese grub"),
    ("inform(food=Italian)", "i crave italian grub"),
    ("inform(food=French)", "i crave french grub"),
    ("request(phone)", "gimme the digits"),
    ("reqalts()", "spin again"),
    ("bye()", "over and out"),
]


def call(rng):
    """The recogniser hears "french" as "drench" three times in ten, and then has the truth second half of the time."""
    turns = []
    for act, words in rng.sample(REPLIES, 4):
        heard = [(words, 0.9), (words + " um", 0.1)]
        if "french" in words and rng.random() < 0.3:
            wrong = words.replace("french", "drench")
            heard = [(wrong, 0.6), (rng.choice([words, wrong + " um"]), 0.4)]
        turns.append(dg.Turn(dg.Act.parse("reqmore()"), dg.Act.parse(act), words=words, word_nbest=heard))
    return dg.Transcript(turns)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    rng, path = random.Random(0), tmp_path_factory.mktemp("words") / "calls.jsonl"
    dg.write_corpus(path, dg.load_domain("towninfo"), [call(rng) for _ in range(400)])
    return path


@pytest.fixture(scope="module")
def fitted(corpus):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fit, "_INVENTED_TURNS", 300)
        return dg.fit("words", corpus, out=corpus.with_name("words.json"))


def test_all_three_parts_are_learned(fitted):
    model = fitted.parameters
    assert set(model.wordings["inform(food)"]) == {"i crave $value grub"}
    assert set(model.wordings["reqalts"]) == {"spin again"}
    heard = model.confusions.fragments["french"]
    assert heard["drench"] / sum(heard.values()) == pytest.approx(0.3, abs=0.07)
    assert {("siamese", "Thai"), ("digits", None)} & {(term.words, term.value) for term in model.decoder.terms}
    assert fitted.training["transcript_f_score"] == 1 and fitted.training["f_score"] > 0.98
    assert fitted.training["simulated_word_error_rate"] == pytest.approx(fitted.training["word_error_rate"], abs=0.01)


def test_a_fit_serves_as_error_model_and_as_decoder(fitted, corpus):
    dialogues = dg.simulate(dialogues=40, error_model=fitted, error_rate=0.0)
    assert any("i crave" in turn.words for dialogue in dialogues for turn in dialogue.turns if turn.words)
    for options in ({"error_model": fitted}, {"decoder": corpus.with_name("words.json")}):
        manager = dg.DialogueManager(**options)
        manager.start()
        assert str(manager.understand("I crave Siamese grub")[0][0]) == "inform(food=Thai)"


def test_decode_reports_and_writes_lists(fitted, corpus, run_main, tmp_path):
    own = "--decoder", corpus.with_name("words.json")
    status, out, _ = run_main("corpus", "decode", corpus, *own, "--out", tmp_path / "decoded.jsonl", "--json")
    figures = json.loads(out)
    assert (status, figures["lists"], figures["transcript_f_score"]) == (0, 1600, 1)
    decoded = dg.Corpus(tmp_path / "decoded.jsonl")
    assert dg.corpus_stats(decoded.domain, decoded)["top_accuracy"] > 0.98
    assert json.loads(run_main("corpus", "decode", corpus, "--json")[1])["f_score"] < 0.8
    assert "F-score from transcripts" in run_main("corpus", "decode", corpus)[1]


def test_the_figures_of_a_worked_example():
    hello, parse = dg.Act.parse("hello()"), dg.Act.parse
    turns = [
        dg.Turn(hello, parse("inform(type=bar,area=north)"), words="a bar in the north", word_nbest=[("a bar", 1.0)]),
        dg.Turn(hello, parse("inform(type=hotel)"), words="a hotel", word_nbest=[("a cheap hotel", 1.0)]),
    ]
    corpus = MemoryCorpus(dg.load_domain("towninfo"), [dg.Transcript(turns)], "two turns")
    figures = decoding_figures(corpus, load_words_model())
    assert (figures["transcript_f_score"], figures["f_score"], figures["word_error_rate"]) == (1, 2 / 3, 4 / 7)


def test_a_corpus_without_words_is_refused(run_main, tmp_path):
    dg.simulate(dialogues=2, out=tmp_path / "acts.jsonl")
    for command in (("corpus", "decode"), ("fit", "words", "--out", tmp_path / "words.json")):
        status, _, error = run_main(*command, tmp_path / "acts.jsonl")
        assert status == 2 and "has no turn with `words`" in error


def test_the_shipped_model_holds_no_sentence_and_nothing_of_one_domain():
    model = load_words_model()
    assert not (model.wordings or model.decoder.terms or model.decoder.names_terms)
    assert max(len(source.split()) for source in model.confusions.fragments) == 2


def test_the_shipped_decoder_on_real_calls(dstc2):
    figures = decoding_figures(MemoryCorpus(*dstc2("dev"), "dev"), load_words_model())
    assert figures["transcript_f_score"] > 0.96 and figures["f_score"] > figures["corpus_f_score"] + 0.07
    assert figures["simulated_word_error_rate"] == pytest.approx(figures["word_error_rate"], abs=0.06)
