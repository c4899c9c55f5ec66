"""Corpora of dialogues: the file format, importers, and statistics."""

from dialogue_gym.corpus.convlab.importer import read_multiwoz, read_unified
from dialogue_gym.corpus.dihana.importer import read_dihana
from dialogue_gym.corpus.dstc2.importer import read_dstc2
from dialogue_gym.corpus.reading import Corpus
from dialogue_gym.corpus.turn_table import read_turns
from dialogue_gym.corpus.writing import append_dialogue, write_corpus

__all__ = [
    "Corpus",
    "append_dialogue",
    "read_dihana",
    "read_dstc2",
    "read_multiwoz",
    "read_turns",
    "read_unified",
    "write_corpus",
]
