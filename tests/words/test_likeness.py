import numpy as np
import pytest

from dialogue_gym.domains.language.likeness import likeness, nearest


def test_likeness_is_the_mean_of_spelling_and_sound():
    # knight and night: one letter in six differs, and they sound the same. Numbers have only their spelling.
    found = likeness(["Knight", "12", "北京"], ["night", "KNIGHT", "13", "南京"])
    assert found == pytest.approx(np.array([[(5 / 6 + 1) / 2, 1, 0, 0], [0, 0, 0.5, 0], [0, 0, 0, 0.5]]))


def test_the_nearest_words_come_first_and_never_the_word_itself():
    words = ["Tuesday", "Monday", "Thursday", "Sunday", "noon"]
    numbers, scores = nearest(words, 9)
    assert [words[number] for number in numbers[:4, 0]] == ["Thursday", "Sunday", "Tuesday", "Monday"]
    assert [sorted([own, *row]) for own, row in enumerate(numbers.tolist())] == [[0, 1, 2, 3, 4]] * 5
    assert (np.diff(scores) <= 0).all()
    assert (nearest([], 3)[0].shape, nearest([""], 3)[0].shape) == ((0, 0), (1, 0))


def test_a_large_vocabulary_still_pairs_words_that_differ_in_one_letter():
    generator = np.random.default_rng(0)
    letters = generator.choice(list("abdeiklmnoprstu"), (1000, 9))
    twins = letters.copy()
    twins[np.arange(1000), generator.integers(9, size=1000)] = "z"
    numbers, _ = nearest(["".join(row) for row in (*letters, *twins)], 4)
    assert (numbers[:1000, 0] == np.arange(1000, 2000)).all()
    assert all(len({own, *row}) == 5 for own, row in enumerate(numbers.tolist()))
