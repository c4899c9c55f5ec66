"""Drafting a set of domains from a workbook with a sheet for each."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import yaml

from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.drafting import as_comments, draft_domain
from dialogue_gym.domains.sets.model import MAX_DOMAINS, DomainSet, Link, check_set, qualified
from dialogue_gym.domains.sets.storing import FORMAT_VERSION
from dialogue_gym.domains.sets.vocabulary import shared_vocabulary
from dialogue_gym.domains.tables.table import SeveralTables
from dialogue_gym.errors import InputError

_PREAMBLE = "# A draft, usable as it is. After editing, run: dialogue-gym domain check FILE\n"


def draft_set(file: Path, out: Path, sheets: SeveralTables) -> tuple[str, DomainSet, list[str]]:
    """The file's text, the set, and notes. Sheets with the same slots, as of two years, are taken for no such thing."""
    names = [re.sub(r"\W+", "_", sheet.casefold()).strip("_") for sheet in sheets.names]
    if len(set(names)) < len(names) or len(names) > MAX_DOMAINS:
        raise sheets
    try:
        drafts = {name: draft_domain(file, out, sheet) for name, sheet in zip(names, sheets.names, strict=True)}
        members = {name: replace(draft.domain, name=name) for name, draft in drafts.items()}
        if len({frozenset(domain.slot_names) for domain in members.values()}) < len(members):
            raise InputError("two have the same columns")
        domains = DomainSet(out.stem, members, _links(members))
        check_set(domains, str(out))
        shared_vocabulary(domains)
    except InputError as problem:
        raise InputError(f"{sheets}. They cannot be domains of one dialogue: {problem}") from None
    notes = [f"Took each sheet for a domain of one dialogue: {', '.join(names)}. For one alone, draft with --table."]
    notes += [f"Linked {', '.join(link.same)}. If they differ in meaning, remove that link." for link in domains.links]
    notes += [f"{name}: {note}" for name, draft in drafts.items() for note in draft.notes]
    own = {name: yaml.safe_load(draft.text) for name, draft in drafts.items()}
    fields = {
        "version": FORMAT_VERSION,
        "name": out.stem,
        "domains": {
            name: {key: one[key] for key in one if key not in ("version", "name")} for name, one in own.items()
        },
        "links": [link.model_dump(mode="json") for link in domains.links],
    }
    text = yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, default_flow_style=None, width=1000)
    return _PREAMBLE + as_comments(notes) + text, domains, notes


def _links(members: dict[str, Domain]) -> tuple[Link, ...]:
    """Constraints of one name, where they share values."""
    by_name: dict[str, dict[str, set[str]]] = defaultdict(dict)
    for name, domain in members.items():
        for slot in domain.search_slots:
            if not slot.bound:
                by_name[slot.name][qualified(name, slot.name)] = set(map(str.casefold, slot.values))
    groups = (
        [slot for slot, own in alike.items() if any(own & alike[other] for other in alike if other != slot)]
        for alike in by_name.values()
    )
    return tuple(Link(same=tuple(group)) for group in groups if group)
