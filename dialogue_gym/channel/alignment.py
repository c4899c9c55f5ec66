"""Which item of one act became which item of another."""

from dialogue_gym.domains.coded.codec import Items

Item = tuple[int, int, int]
Edit = tuple[Item | None, Item | None]  # the item that goes, and the one that comes


def align(source: Items, target: Items) -> list[Edit]:
    """The edits between two acts. Items pair up by type and slot, then by type, then by slot, then anyhow."""
    gone, come = [item for item in source if item not in target], [item for item in target if item not in source]
    edits: list[Edit] = []
    for shared in (slice(0, 2), slice(0, 1), slice(1, 2), slice(0, 0)):
        for old in gone.copy():
            if new := next((item for item in come if item[shared] == old[shared]), None):
                edits.append((old, new))
                gone.remove(old)
                come.remove(new)
    return [*edits, *((old, None) for old in gone), *((None, new) for new in come)]
