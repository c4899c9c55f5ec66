"""Small seeded changes to valid data and to valid text."""

import copy

_NUMBERS = [
    0,
    0,
    0,
    1,
    1,
    -1,
    2,
    3,
    64,
    1000,
    10_000,
    2**31,
    2**63,
    10**30,
    0.5,
    1e-45,
    1e-320,
    1e9,
    1e308,
    float("nan"),
]
_TEXTS = [
    "",
    " ",
    "name",
    "none",
    "dontcare",
    "a\nb",
    "a\0b",
    "[/b]",
    "{0}",
    'a="b",c|d)',
    "é٣²",
    "x" * 300,
    "~x",
    "..",
]
_ANYTHING = [*_NUMBERS, *_TEXTS, None, True, False, [], {}, [[]], [0], {"": {}}]
_BYTES = [*(bytes([byte]) for byte in b"\0\xff\n\r\t \"'\\,;:|=!()[]{}#&*-.09e"), b"[" * 2000, b"9" * 5000, b"\\ud800"]


def mutated_data(data, rng):
    holder = [copy.deepcopy(data)]
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        places = list(_places(holder))
        # Each field is as likely as any other, however long its lists are.
        field = rng.choice(list(dict.fromkeys(field for field, _, _ in places)))
        parent, key = rng.choice([(parent, key) for other, parent, key in places if other == field])
        _change(parent, key, [parent[key] for _, parent, key in places], rng, removable=parent is not holder)
    return holder[0]


def mutated_bytes(text, rng):
    for _ in range(rng.choice([1, 1, 2, 4])):
        start = rng.randrange(len(text) + 1)
        end = start + rng.choice([0, 0, 1, 1, 3, 20, len(text)])
        copied = text[rng.randrange(len(text) + 1) :][: rng.randrange(30)]
        text = text[:start] + rng.choice([b"", copied, rng.choice(_BYTES), rng.choice(_BYTES)]) + text[end:]
    return text


def _places(node, field=()):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        inner = (*field, key if isinstance(node, dict) else None)
        yield inner, node, key
        if isinstance(node[key], dict | list):
            yield from _places(node[key], inner)


def _change(parent, key, values, rng, removable):
    old, draw = parent[key], rng.random()
    alike = [value for value in values if type(value) is type(old)]
    if draw < 0.15 and removable:
        del parent[key]
    elif draw < 0.25 and isinstance(parent, dict):
        parent[rng.choice(_TEXTS + [value for value in values if isinstance(value, str)])] = parent.pop(key)
    elif draw < 0.4:
        parent[key] = copy.deepcopy(rng.choice(_ANYTHING))
    elif isinstance(old, bool):
        parent[key] = not old
    elif isinstance(old, int | float):
        parent[key] = rng.choice([*_NUMBERS, old + 1, old - 1])
    elif isinstance(old, list) and draw < 0.8:
        parent[key] = copy.deepcopy(rng.choice([old[::-1], old[:-1], old[:1], old + old[-1:], old * 3, []]))
    elif isinstance(old, str) and draw < 0.7:
        parent[key] = rng.choice([rng.choice(_TEXTS), mutated_bytes(old.encode(), rng).decode(errors="replace")])
    else:
        parent[key] = copy.deepcopy(rng.choice(alike))
