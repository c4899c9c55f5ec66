"""Write dialogue_gym/words/builtin/vectors.npz: a short vector for each common English word.

They are the principal components of what all-MiniLM-L6-v2 (Sentence Transformers, Apache-2.0) makes of each word alone.
Needs torch and transformers. Fit the reader of typed text again afterwards.
"""

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from dialogue_gym.files import atomic_path
from dialogue_gym.words.english import BUILT_IN_FOLDER, english

MODEL, SIZE, BATCH = "sentence-transformers/all-MiniLM-L6-v2", 48, 512

if __name__ == "__main__":
    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModel.from_pretrained(MODEL).eval()
    lists = english()
    phrases = [*lists.other_words, *(phrase for group in (*lists.slot_synonyms, *lists.families) for phrase in group)]
    words = {*tokenizer.get_vocab(), *lists.familiar, *(word for phrase in phrases for word in phrase)}
    words = sorted((word for word in words if word.isascii() and word.isalpha()), key=lambda word: (len(word), word))
    parts = []
    with torch.no_grad():
        for start in range(0, len(words), BATCH):
            batch = tokenizer(words[start : start + BATCH], padding=True, return_tensors="pt")
            summed = (model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(1)
            parts.append(torch.nn.functional.normalize(summed).numpy())
    centred = np.concatenate(parts) - np.concatenate(parts).mean(0)
    vectors = centred @ np.linalg.eigh(centred.T @ centred)[1][:, : -SIZE - 1 : -1]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    with atomic_path(BUILT_IN_FOLDER / "vectors.npz", overwrite=True) as path, path.open("wb") as file:
        spelt = np.frombuffer(" ".join(words).encode(), np.uint8)
        np.savez_compressed(file, words=spelt, vectors=(vectors * 63).round().astype(np.int8))
