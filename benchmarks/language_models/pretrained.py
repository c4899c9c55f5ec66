"""A pretrained language model after SFT on the handcrafted policy's dialogues. It needs the `trl` extra.

It goes on from the checkpoints in its folder, so delete that to measure anew.
"""

from benchmarks.language_models.stages import stages
from benchmarks.recording import record


def measure(model="HuggingFaceTB/SmolLM2-135M-Instruct", teacher_dialogues=700, dialogues=100, folder="runs/smol"):
    yield "stages"
    yield from stages(folder, model, teacher_dialogues, 0, dialogues)


if __name__ == "__main__":
    record(measure)
