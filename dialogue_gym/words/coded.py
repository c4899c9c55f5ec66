"""Words as integers: utterances, and a trie that finds phrases in them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Annotated

from dialogue_gym.compiled.jit import kernel
from dialogue_gym.compiled.records import Array, Int32, Ints, Record, allocate
from dialogue_gym.compiled.vectors import WIDTH

MAX_WORDS = 100  # in one utterance
HEARD_HYPOTHESES = 5  # the length of a simulated list of words
UNKNOWN_WORD = 0
NOT_FOUND = -1

# The decoder's weights have a row for each of its features, which are hashed to this many bits.
FEATURE_BITS = 20
MAX_FEATURES = 2**16 - 1
OUTPUTS = WIDTH

# What words can stand for, and so what the decoder can be asked about. Fitted weights are stored under these numbers.
TURN = 0  # the whole turn, for the acts that have no slot
A_VALUE = 1
A_SLOT = 2
A_FLAG = 3  # a slot that only says yes or no
AN_ITEM = 4  # a whole item, which needs no weighing
NO_TYPE = -1


# A list of words is an array of these, best first, that ends at the first score of zero.
class CodedUtterance(Record):
    length: int
    score: float
    words: Annotated[Array[Int32], MAX_WORDS]


# Node w stands for the phrase of word w alone. A node's children lie side by side, in the order of their words.
class TrieNode(Record):
    word: Int32
    entry: Int32
    first_child: Int32
    end_child: Int32


def store_words(words: Sequence[int], utterance: CodedUtterance) -> None:
    """Put words into an utterance record; what does not fit is cut off."""
    utterance["length"] = length = min(len(words), MAX_WORDS)
    utterance["words"][:length] = words[:length]


def words_of(utterances: Array[CodedUtterance]) -> list[list[int]]:
    """The inverse, for an array of utterances."""
    return [words[:length].tolist() for words, length in zip(utterances["words"], utterances["length"], strict=True)]


@kernel
def append_word(utterance: CodedUtterance, word: int) -> None:
    """Add a word if there is room."""
    if utterance.length < MAX_WORDS:
        utterance.words[utterance.length] = word
        utterance.length += 1


def build_trie(entries: Mapping[tuple[int, ...], int], vocabulary_size: int) -> Array[TrieNode]:
    """A trie from phrases to numbers."""
    following: dict[tuple[int, ...], set[int]] = defaultdict(set)
    for phrase in entries:
        for length in range(1, len(phrase)):
            following[phrase[:length]].add(phrase[length])
    phrases: list[tuple[int, ...]] = [(word,) for word in range(vocabulary_size)]
    nodes = []
    for phrase in phrases:  # the list grows meanwhile
        first_child = len(phrases)
        phrases += [(*phrase, word) for word in sorted(following.get(phrase, ()))]
        nodes.append((phrase[-1], entries.get(phrase, NOT_FOUND), first_child, len(phrases)))
    trie = allocate(TrieNode, len(nodes))
    trie[:] = nodes
    return trie


@kernel
def longest_phrase(trie: Array[TrieNode], words: Ints, start: int, length: int) -> tuple[int, int]:
    """The entry of the longest phrase that begins at `start`, and where it ends; else NOT_FOUND and the next place."""
    node, entry, end = int(words[start]), NOT_FOUND, start + 1
    for after in range(start + 1, length + 1):
        if trie[node].entry != NOT_FOUND:
            entry, end = trie[node].entry, after
        if after == length:
            break
        node = _child(trie, trie[node], words[after])
        if node == NOT_FOUND:
            break
    return entry, end


@kernel
def _child(trie: Array[TrieNode], node: TrieNode, word: int) -> int:
    low, high = int(node.first_child), int(node.end_child)
    while low < high:
        middle = (low + high) >> 1
        if trie[middle].word == word:
            return middle
        if trie[middle].word < word:
            low = middle + 1
        else:
            high = middle
    return NOT_FOUND
