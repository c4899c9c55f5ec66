"""A tiny language model after SFT, and then after GRPO. It needs the `trl` extra.

It goes on from the checkpoints in its folder, so delete that to measure anew.
"""

from benchmarks.language_models.stages import stages
from benchmarks.recording import record


def measure(teacher_dialogues=4000, steps=350, dialogues=1000, folder="runs/tiny"):
    yield "stages"
    yield from stages(folder, None, teacher_dialogues, steps, dialogues)


if __name__ == "__main__":
    record(measure)
