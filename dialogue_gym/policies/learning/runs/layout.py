"""The files of a run folder, and the rows of its learning curve."""

from dialogue_gym.fitted import Strict

RECORD, DOMAIN, CURVE, PLOT = "run.json", "domain.json", "curve.csv", "curve.png"
CHECKPOINT, ARRAYS = "checkpoint.pt", "policy.npz"  # what an SB3 algorithm learnt, and what a packaged function did


class Point(Strict):
    """The policy's figures on unseen dialogues, after so many steps, dialogues and seconds of training."""

    steps: int
    dialogues: int
    seconds: float
    success: float
    score: float
    turns: float
    classic_score: float | None = None  # runs before version 3 have neither of these
    lapses: float | None = None
