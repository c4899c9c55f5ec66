"""Put real speech between the user and the system: Piper speaks, a telephone line adds noise, and Whisper listens.

    python agents/speech.py corpus heard.jsonl --domain shops.yaml --snr 10
    dialogue-gym fit errors heard.jsonl --out whisper.json
    python agents/speech.py talk first.wav second.wav --domain shops.yaml --out replies

Needs `pip install piper-tts ctranslate2 transformers torch soundfile`. Piper's licence is the GPL.
In Python, `error_model=dg.WordErrors(Line(snr=10), batched=True)` puts the line into any environment.
"""

import argparse
import json
import os
import re
import sqlite3
import sys
import tempfile
from collections import defaultdict
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import ctranslate2
import numpy as np
import onnxruntime
import soundfile
from huggingface_hub import hf_hub_download
from piper import PiperConfig, PiperVoice, SynthesisConfig
from scipy import signal

import dialogue_gym as dg
from dialogue_gym.domains.coded.calendar import DAYS
from dialogue_gym.files import atomic_path
from dialogue_gym.words.text import split_words

VOICE, WHISPER = "en_US-ljspeech-medium", "openai/whisper-tiny"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "dialogue-gym" / "speech"
CACHE_VERSION = 1  # raise it after any change to how a sentence is spoken or heard
RATE, LINE_RATE = 16_000, 8_000  # samples a second, for Whisper and on the line
BAND = signal.butter(4, (300, 3400), "bandpass", fs=LINE_RATE, output="sos")
LEVEL = 0.05  # the root mean square of speech on the line
PAUSE = LINE_RATE // 5  # before and after a turn
WINDOW, FRAME = 1500, 320  # Whisper's encoder gives so many frames, of so many samples each
BEAMS, BATCH = 3, 16


class Line:
    """Sentences in, scored texts out. `snr` is the ratio of speech to noise in decibels, both within the band.

    The folder `cache` keeps the sound of each clause, and what was heard for each sentence, noise level and seed.
    """

    def __init__(self, snr, voice=VOICE, whisper=WHISPER, cache=CACHE, whole_window=False):
        if not -30 <= snr <= 200:
            raise dg.InputError(f"snr must be from -30 to 200 decibels, not {snr}")
        self.snr, self.voice, self.listener = float(snr), Voice(voice), Listener(whisper, cache, whole_window)
        self.memory = Memory(Path(cache) / f"remembered-{CACHE_VERSION}.sqlite")

    def __call__(self, sentences, seeds):
        setting = self.voice.name, self.listener.name, self.listener.whole_window, self.snr
        turns = [(*setting, sentence, seed) for sentence, seed in zip(sentences, seeds, strict=True)]
        new = [turn for turn in dict.fromkeys(turns) if self.memory[turn] is None]
        for start in range(0, len(new), 4 * BATCH):
            some = new[start : start + 4 * BATCH]
            for turn, heard in zip(some, self.listener([self.sound(*turn[-2:]) for turn in some]), strict=True):
                self.memory[turn] = json.dumps(heard)
        return [json.loads(self.memory[turn]) for turn in turns]

    def sound(self, sentence, seed):
        """The sentence as it reaches Whisper. Silence opens no turn, so no noise is heard in its place."""
        clauses = [self._clause(clause) for clause in re.split(r"(?<=[,.?!;]) +", sentence) if split_words(clause)]
        if not clauses:
            return np.zeros(0)
        speech = np.pad(np.concatenate(clauses), PAUSE)
        noise = on_the_line(np.random.default_rng(seed).standard_normal(len(speech)))
        return signal.resample_poly(speech + noise * 10 ** (-self.snr / 20), RATE, LINE_RATE)

    def _clause(self, text):
        key = self.voice.name, text
        if self.memory[key] is None:
            sound = on_the_line(signal.resample_poly(self.voice(text), LINE_RATE, self.voice.rate))
            self.memory[key] = sound.astype(np.float16).tobytes()
        return np.frombuffer(self.memory[key], np.float16).astype(float)


def on_the_line(sound):
    """Cut to the telephone's band, and brought to the level of speech."""
    sound = signal.sosfilt(BAND, sound)
    return sound * LEVEL / np.sqrt(np.mean(sound**2))


class Voice:
    """One of `rhasspy/piper-voices`. Its own randomness is off, so that a text always sounds the same."""

    def __init__(self, name=VOICE):
        if not re.fullmatch(r"en_\w+-\w+-\w+", name):
            raise dg.InputError(f"name an English voice of rhasspy/piper-voices, such as {VOICE}, not {name!r}")
        self.name = name

    def __call__(self, text):
        chunks = self._piper.synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0))
        return np.concatenate([chunk.audio_float_array for chunk in chunks])

    @property
    def rate(self):
        return self._piper.config.sample_rate

    @cached_property
    def _piper(self):
        path = f"en/{self.name.replace('-', '/')}/{self.name}.onnx"
        model, config = (hf_hub_download("rhasspy/piper-voices", path + ending) for ending in ("", ".json"))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = int(os.environ.get("OMP_NUM_THREADS") or 0)
        config = PiperConfig.from_dict(json.loads(Path(config).read_text("utf-8")))
        return PiperVoice(onnxruntime.InferenceSession(model, options), config)


class Listener:
    """Whisper, in 8-bit numbers: sounds at 16 kHz in, scored texts out.

    Whisper pads every sound to 30 seconds, which is nearly all of its cost, and repeats itself if the padding is left
    out. So only the sound is encoded here, and a sample of padding that was encoded once is put after it.
    """

    def __init__(self, name=WHISPER, cache=CACHE, whole_window=False):
        self.name, self.whole_window = name, whole_window
        self._folder = Path(cache) / re.sub(r"[^\w.-]", "--", name)

    def __call__(self, sounds):
        heard, by_length = [[] for _ in sounds], defaultdict(list)
        for number, sound in enumerate(sounds):
            if np.any(sound):
                frames = self._frames(sound)
                by_length[len(frames), len(sound) // (2 * RATE)].append((number, frames))
        # Only like lengths share a batch, so that what is heard never depends on the other sounds.
        for (_, double_seconds), group in by_length.items():
            for start in range(0, len(group), BATCH):
                numbers, frames = zip(*group[start : start + BATCH], strict=True)
                for number, texts in zip(numbers, self._decode(frames, 18 + 12 * double_seconds), strict=True):
                    heard[number] = texts
        return heard

    def _frames(self, sound):
        count = WINDOW if self.whole_window else min(WINDOW, len(sound) // FRAME + 25)
        wanted = min(WINDOW, count // 100 * 100 + 300) - count
        padding = self._padding[np.linspace(max(count, 200), WINDOW - 1, wanted).astype(int)] if wanted else []
        return np.vstack([self._encode(sound, count), *padding])

    def _encode(self, sound, frames):
        extract = self._processor.feature_extractor
        features = extract(sound, sampling_rate=RATE, max_length=frames * FRAME, return_tensors="np").input_features
        return np.array(self._model.encode(ctranslate2.StorageView.from_array(np.ascontiguousarray(features))))[0]

    def _decode(self, frames, most_tokens):
        task = ["<|en|>", "<|transcribe|>"] * self._model.is_multilingual
        prompts = [["<|startoftranscript|>", *task, "<|notimestamps|>"]] * len(frames)
        encoded = ctranslate2.StorageView.from_array(np.stack(frames))
        search = {"beam_size": BEAMS, "num_hypotheses": BEAMS, "length_penalty": 0, "return_scores": True}
        # CTranslate2 keeps half of `max_length` for the prompt.
        return map(self._scored, self._model.generate(encoded, prompts, max_length=2 * most_tokens, **search))

    def _scored(self, found):
        """Texts with the same words count as one. They share the best one's mean probability of a token."""
        texts, chances = {}, defaultdict(float)
        for tokens, log_chance in zip(found.sequences_ids, found.scores, strict=True):
            text = self._processor.tokenizer.decode(tokens, clean_up_tokenization_spaces=False).strip()
            chances[texts.setdefault(split_words(text), text)] += np.exp(log_chance - found.scores[0])
        scale = np.exp(found.scores[0] / (len(found.sequences_ids[0]) + 1)) / sum(chances.values())
        return sorted(((text, round(chance * scale, 4)) for text, chance in chances.items()), key=lambda pair: -pair[1])

    @cached_property
    def _padding(self):
        """Whisper's frames for two seconds of noise and then nothing."""
        return self._encode(np.random.default_rng(0).normal(0, LEVEL, 2 * RATE), WINDOW)

    @cached_property
    def _processor(self):
        from transformers import WhisperProcessor  # slow, and needless where all is remembered

        return WhisperProcessor.from_pretrained(self.name)

    @cached_property
    def _model(self):
        if not self._folder.exists():
            self._folder.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._folder.parent) as work:
                converter = ctranslate2.converters.TransformersConverter(self.name)
                Path(converter.convert(f"{work}/model", quantization="int8")).rename(self._folder)
        return ctranslate2.models.Whisper(str(self._folder), compute_type="int8")


class Memory:
    """Text or bytes under keys, in a file that several processes may share."""

    def __init__(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(path, timeout=60, isolation_level=None)
        self._db.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL")
        self._db.execute("CREATE TABLE IF NOT EXISTS kept (key PRIMARY KEY, value)")

    def __getitem__(self, key):
        found = self._db.execute("SELECT value FROM kept WHERE key = ?", [json.dumps(key)]).fetchone()
        return found and found[0]

    def __setitem__(self, key, value):
        self._db.execute("REPLACE INTO kept VALUES (?, ?)", [json.dumps(key), value])


def corpus(args):
    """Write a corpus of simulated calls that went through the line, for `dialogue-gym fit errors`."""
    errors = dg.WordErrors(Line(args.snr, args.voice, args.whisper, args.cache), batched=True)
    options = {"error_model": errors, "error_rate": None} | ({"domain": args.domain} if args.domain else {})
    calls = dg.simulate(args.policy, None, args.dialogues, args.seed, out=args.out, overwrite=args.overwrite, **options)
    successes = [call.outcome.success for call in calls]
    print(f"Wrote {len(successes)} dialogues to {args.out}; success {np.mean(successes):.1%}")


def talk(args):
    """Hold one dialogue, with a sound file for each of the user's turns. The replies become sound files too."""
    sounds = list(map(read_sound, args.turns))
    if args.out.exists() and not args.overwrite and any(args.out.glob("system-*.wav")):
        raise dg.InputError(f"{args.out} already holds replies; give --overwrite to replace them")
    manager = dg.DialogueManager(args.policy, args.domain)
    voice, listener = Voice(args.voice), Listener(args.whisper, args.cache)

    def reply(number):
        print(f"System: {manager.sentence}")
        with atomic_path(args.out / f"system-{number}.wav", overwrite=args.overwrite) as path:
            soundfile.write(path, voice(manager.sentence), voice.rate, format="WAV")

    manager.start(free_calendar() if manager.domain.traits.has_calendar else None)
    reply(0)
    for number, heard in enumerate(listener(sounds), 1):
        print("User:   " + ("  ".join(f"{json.dumps(text)} {score:.2f}" for text, score in heard) or "(silence)"))
        act = manager.respond_text(heard or "")
        reply(number)
        if "bye" in act.types and number < len(sounds):
            print(f"The dialogue has ended before {args.turns[number]}")
            break


def read_sound(path):
    """As one channel, at Whisper's rate."""
    if not path.is_file():
        raise dg.InputError(f"{path}: no such file")
    try:
        if (seconds := soundfile.info(path).duration) > WINDOW * FRAME / RATE:
            raise dg.InputError(f"{path}: a turn may last at most 30 seconds, and this one lasts {seconds:.0f}")
        sound, rate = soundfile.read(path, always_2d=True)
    except soundfile.LibsndfileError as error:
        raise dg.InputError(f"{path}: not a sound file such as WAV, FLAC or MP3: {error.error_string}") from None
    return signal.resample_poly(sound.mean(1), RATE, rate)


def free_calendar():
    days = [date.today() + timedelta(ahead) for ahead in range(DAYS)]
    return dg.Calendar(days[0], tuple(f"{day} {half}" for day in days for half in ("am", "pm")))


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    writing, talking = (commands.add_parser(run.__name__, help=run.__doc__) for run in (corpus, talk))
    writing.add_argument("out", type=Path, help="the corpus file to write")
    writing.add_argument("--snr", type=float, default=20, help="speech over noise, in decibels (20)")
    writing.add_argument("--dialogues", type=int, default=300, help="(300)")
    writing.add_argument("--seed", type=int, default=0)
    talking.add_argument("turns", type=Path, nargs="+", help="sound files, in the order of the turns")
    talking.add_argument("--out", type=Path, default=Path("replies"), help="the folder for the replies (replies)")
    for command, run in ((writing, corpus), (talking, talk)):
        command.set_defaults(run=run)
        command.add_argument("--domain", help="a built-in domain or a file")
        command.add_argument("--policy", default="handcrafted", help="a name or a run folder (handcrafted)")
        command.add_argument("--voice", default=VOICE, help=f"one of rhasspy/piper-voices ({VOICE})")
        command.add_argument("--whisper", default=WHISPER, help=f"a name on Hugging Face, or a folder ({WHISPER})")
        command.add_argument("--cache", type=Path, default=CACHE, help="the folder for what is remembered")
        command.add_argument("--overwrite", action="store_true")
    args = parser.parse_args(arguments)
    try:
        args.run(args)
    except dg.InputError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
