"""Estimating confusions from pairs of acts."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from dialogue_gym.acts.coded import DONTCARE, NO_VALUE, TYPE_NAMES
from dialogue_gym.channel.alignment import Item, align
from dialogue_gym.channel.model import EDIT_NAMES, NULL, OTHER, Confusions
from dialogue_gym.domains.coded.codec import Items

PRIOR_EDITS = 5  # the weight of the prior in each row, as a number of observed edits


def fit_confusions(pairs: Iterable[tuple[Items, Items]], prior: Confusions) -> Confusions:
    """Count the edits that lead from the first act of each pair to the second, but for those no error may make."""
    counts: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    confused = edited = values = dontcares = 0
    for (source, target), times in Counter(pairs).items():
        edits = [(old, new) for old, new in align(source, target) if _name(old, new) in EDIT_NAMES]
        confused += times * bool(edits)
        edited += times * len(edits)
        present = list(source)
        for old, new in edits:
            # An insertion is drawn from the row of any item that is there by then.
            rows = [TYPE_NAMES[item[0]] for item in ([old] if old else present)] or [NULL]
            for row in rows:
                counts[row][_name(old, new)] += times / len(rows)
            present = [item for item in (*present, new) if item and item != old]
            if new and new[2] != NO_VALUE and (not old or old[2] not in (new[2], DONTCARE)):
                values += times
                dontcares += times * (new[2] == DONTCARE)
    return Confusions(
        edits={row: _smoothed(counts[row], prior, row) for row in sorted({*counts, *prior.edits})},
        more=round(min(1 - confused / edited, 0.9), 4) if edited else prior.more,
        dontcare=round((dontcares + PRIOR_EDITS * prior.dontcare) / (values + PRIOR_EDITS), 4),
    )


def _name(old: Item | None, new: Item | None) -> str:
    if new is None:
        return "delete"
    if old is None or old[0] != new[0]:
        return f"{'become' if old else 'insert'} {TYPE_NAMES[new[0]]}"
    return "value" if old[1] == new[1] else "slot"


def _smoothed(counts: dict[str, float], prior: Confusions, row: str) -> dict[str, float]:
    guessed = prior.edits.get(row, prior.edits[OTHER])
    scale = PRIOR_EDITS / sum(guessed.values())
    total = sum(counts.values()) + PRIOR_EDITS
    shares = {name: round((counts[name] + scale * guessed.get(name, 0)) / total, 4) for name in EDIT_NAMES}
    return {name: share for name, share in sorted(shares.items(), key=lambda pair: -pair[1]) if share}
