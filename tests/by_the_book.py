"""docs/tasks.md, written out again over transcripts. This shares no code with the scorer."""

from datetime import date
from functools import cache

import dialogue_gym as dg


def true_values(domain, transcript, name, slot):
    if transcript.system_calendar:
        (day, time), start = name.split(), transcript.system_calendar.start
        day = date.fromisoformat(day)
        week = 1 + ((day - start).days + start.weekday()) // 7
        facts = {"week": week, "dayofweek": f"{day:%A}", "dayofmonth": day.day, "month": f"{day:%B}", "time": time}
        return {str(facts[slot])}
    return table(domain)[name][slot]


@cache
def table(domain):
    rows = [[[cell] for cell in row] for row in domain.cells.tolist()]
    for row, column, value in domain.more_cells.tolist():
        rows[row][column].append(value)
    return {
        name: {
            slot.name: {slot.values[cell] if cell >= 0 else "not available" for cell in cells}
            for slot, cells in zip(domain.slots, row, strict=True)
        }
        for name, row in zip(domain.slots[0].values, rows, strict=True)
    }


def entities(domain, transcript):
    return free(transcript) if transcript.system_calendar else domain.slots[0].values


def is_true(domain, transcript, name, slot, value):
    if domain.task == "book" and slot in (*domain.booking.details, "reference", "booking"):
        return True  # `booking_is_right` judges these
    if slot == "booking":
        return name in free(transcript)
    if slot == "name":
        return value == name
    return any(meets(domain, slot, own, value) for own in true_values(domain, transcript, name, slot))


def is_bound(domain, slot, value):
    return value[0] in "<>" and any(each.bound and each.name == slot for each in domain.slots)


def meets(domain, slot, own, wanted):
    if not is_bound(domain, slot, wanted) or not own[-1].isdigit():
        return own == wanted
    amount, limit = (float(text.lstrip("<>=").replace(":", "")) for text in (own, wanted))
    return wanted[1] == "=" if amount == limit else (amount < limit) == (wanted[0] == "<")


def is_denied(domain, transcript, name, denial):
    """Whether the entity is one that the items of a "nothing matches" say does not exist."""
    for item in denial:
        if not item.equal and is_true(domain, transcript, name, item.slot, item.value):
            return False
        if item.equal and is_bound(domain, item.slot, item.value) and not is_true(domain, transcript, name, *item[1:3]):
            return False
        if item.equal and item.slot not in ("name", "booking"):
            values = [each.value for each in denial if each.slot == item.slot and each.equal]
            if not any(value == "dontcare" or is_true(domain, transcript, name, item.slot, value) for value in values):
                return False
    return True


def succeeded(domain, transcript):
    slots, query, books = {s.name: s for s in domain.slots}, domain.task == "query", domain.task == "schedule"
    wanted, requests = dict(transcript.first_goal.constraints), set(transcript.first_goal.requests)
    offer, spoken, answers, lies, seen, told = None, set(), {}, set(), set(), {}
    accepted = declined = booked = misled = False
    denial, user = None, dg.Act()

    def holds(slot, value):
        return is_true(domain, transcript, offer, slot, value)

    for turn in transcript.turns:
        system = turn.system
        facts = [item for item in system if item.type == "inform" and item.value]
        shown = {item.slot: item.value for item in facts if item.equal}
        if system.types != ("repeat",):
            checked = {item.slot: item.value for item in system if item.type == "confirm"}
            about_offer = bool(shown) and shown.get("name") != "none"
            plain = about_offer and not checked and "reqmore" not in system.types
        name = shown.pop("name", offer)
        subject, false_answer = offer or name, set()
        if subject not in (None, "none"):
            asked = [item for item in user if item.type == "confirm" and item.value]
            asked = {(subject, each.slot): is_true(domain, transcript, subject, *each[1:3]) for each in asked}
            if "affirm" in system.types:
                false_answer = {about for about, true in asked.items() if not true}
                lies -= set() if false_answer else asked.keys()
            if "negate" in system.types and all(asked.values()):
                false_answer = set(asked)
        if name == "none":
            if any(is_denied(domain, transcript, each, facts) for each in entities(domain, transcript)):
                misled, denial = misled or denial not in (None, set(facts)), set(facts)
            excepted = any(not item.equal for item in facts)
            truthful = all(wanted.get(slot) == value for slot, value in shown.items())
            declined &= not (excepted and truthful and offer and all(holds(*pair) for pair in wanted.items()))
        elif name:
            if is_new := name != offer:
                offer, accepted, declined, booked = name, False, False, False
                declined, seen = "bye" in system.types and not query, set()
            if denial and "name=" in str(system) and name in entities(domain, transcript):
                denial = None if is_denied(domain, transcript, name, denial) else denial
            if "booking" in shown:
                booked = shown["booking"] == "final" and accepted and not is_new
            unasked = {slot for slot in shown if slots[slot].requestable} - spoken
            lost = unasked if len(unasked) > 2 else set()
            shown = {s: value for s, value in shown.items() if s not in lost and not is_bound(domain, s, value)}
            seen = {s for s in (slots if books else seen | shown.keys()) if s != "name"}
            seen = {s for s in seen if s not in shown or (s in wanted and meets(domain, s, shown[s], wanted[s]))}
            for slot in shown:
                answers[offer, slot] = holds(slot, shown[slot])
                lies -= {(offer, slot)} if holds(slot, shown[slot]) else set()
            claims = [item for item in facts if item.slot != "name" and item.value != "dontcare"]
            claims = [item for item in claims if item.slot != "booking" or domain.task != "book"]
            lies |= {(offer, item.slot) for item in claims if holds(item.slot, item.value) != item.equal}
        lies |= false_answer

        user = turn.user or dg.Act()
        asked = {item.slot for item in user if item.type == "request"}
        stated = {item.slot: item.value for item in user if item.value and item.equal and item.type != "confirm"}
        changed = not books and any(wanted.get(slot, "dontcare") != value for slot, value in stated.items())
        misled |= bool(denial) and (changed or any(told.get(slot, value) != value for slot, value in stated.items()))
        no = "reqalts" in user.types or ("negate" in user.types and plain)
        yes = not no and (("ack" in user.types and about_offer) or ("affirm" in user.types and plain))
        accepted = bool(offer) and not no and "deny" not in user.types and (accepted or yes)
        bare = all(item.slot in seen for item in user if item.value and item.type != "confirm")
        declined = bool(offer) and not (yes or changed or asked) and (declined or (no and bare))
        wanted = {slot: value for slot, value in (wanted | stated).items() if value != "dontcare"}
        agreed = {s for s, v in checked.items() if "affirm" in user.types and (v or s in requests)}
        requests, spoken, told = requests | asked, spoken | asked | stated.keys() | agreed, told | stated

    if not offer or declined or "bye" not in (*system.types, *user.types) or lies or denial or misled:
        return False
    if books and not (booked and accepted and offer in set(transcript.goal.calendar.free) & set(free(transcript))):
        return False
    if domain.task == "book" and not booking_is_right(domain, transcript):
        return False
    right = books or all(holds(*pair) for pair in wanted.items())
    return right and all(answers.get((offer, slot)) for slot in requests)


def booking_is_right(domain, transcript):
    """The rules that the task `book` adds."""
    details, wanted = domain.booking.details, dict(transcript.first_goal.constraints)
    record = {(name, *map(given.get, details)): reference for name, given, reference in transcript.bookings}
    topic, stage, lie = (None,) * (1 + len(details)), None, None
    accepted = agreed = referenced = misled = False
    for turn in transcript.turns:
        facts = [item for item in turn.system if item.type == "inform" and item.value]
        said = {item.slot: item.value for item in facts if item.equal}
        if turn.system.types != ("repeat",):
            about_offer = bool(said) and said.get("name") != "none"
            plain = about_offer and not {"confirm", "reqmore"} & set(turn.system.types)
        if said and said.get("name") != "none":
            before = topic, stage
            topic = tuple(said.get(slot, old) for slot, old in zip(("name", *details), topic, strict=True))
            stage = said.get("booking", stage if topic == before[0] else None)
            stage = None if stage == "final" and dg.Item("inform", "booking", "final", False) in facts else stage
            accepted &= topic[0] == before[0][0] and (stage == "final" or "booking" not in said)
            if (topic, stage) != before:
                agreed = referenced = False
            agreed |= accepted and "booking" in said
            truths = [bool(record.get(topic))] * (said.get("booking") == "final")
            proofs = [record.get(topic, "unlisted") is None] * (said.get("booking") == "refused")
            proofs += [stage == "final" and said["reference"] == record.get(topic)] if "reference" in said else []
            if not all(truths + proofs):
                misled, lie = misled or lie not in (None, topic), topic
            elif proofs:
                referenced, lie = True, None if lie == topic else lie
        user = turn.user or dg.Act()
        stated = {item.slot: item.value for item in user if item.value and item.equal and item.type != "confirm"}
        changed = any(wanted.get(slot, "dontcare") != value for slot, value in stated.items())
        no = "reqalts" in user.types or ("negate" in user.types and plain)
        yes = ("ack" in user.types and about_offer) or ("affirm" in user.types and plain)
        accepted = (accepted or yes) and not (no or changed or any(not item.equal for item in user))
        wanted, misled = wanted | stated, misled or (changed and lie is not None)
    if lie or misled:
        return False
    if all(wanted.get(slot, "dontcare") == "dontcare" for slot in details):
        return stage != "final"
    return stage == "final" and agreed and accepted and referenced and topic[1:] == tuple(map(wanted.get, details))


def free(transcript):
    return transcript.system_calendar.free
