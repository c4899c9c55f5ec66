"""The stage that decodes: from the chance of each item to a list of the likeliest acts."""

from typing import Any

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import MAX_HYPOTHESES, MAX_USER_ITEMS, NO_SLOT, CodedItem, UserAct, item_key
from dialogue_gym.compiled.bits import bit, bit_if, lowest
from dialogue_gym.compiled.jit import SKIP, kernel, stage
from dialogue_gym.compiled.records import Array, Grid, Ints
from dialogue_gym.words.coded import A_FLAG, AN_ITEM, NO_TYPE, CodedUtterance
from dialogue_gym.words.prompts import ASKING, Prompt, sole_question
from dialogue_gym.words.understanding.features import extract
from dialogue_gym.words.understanding.scoring import chance, item_of, output_count, trust_written_values, weigh
from dialogue_gym.words.understanding.tables import ListPath, Tables, Work

_LEAST_LOGIT = -2.0  # a less likely item is left out: in a belief it would do more harm than good
_CERTAIN_LOGIT = 4.0
_SHARPEN_WRITTEN = 2.0  # written text is mostly clear, and a doubt about it costs the user a turn
_LEAST_SCORE = 0.002


@stage
def understand(
    arrays: tuple[Any, ...],
    scratch: Array[Work],
    phase: Ints,
    prompts: Array[Prompt],
    word_lists: Grid[CodedUtterance],
    nbest: Grid[UserAct],
) -> None:
    """Turn each row's list of words into a list of acts, except in the rows that are skipped."""
    tables, work = Tables(*arrays), scratch[0]
    for row in range(len(phase)):
        if phase[row] != SKIP:
            extract(tables, prompts[row], word_lists[row], work)
            weigh(tables, work)
            trust_written_values(work)
            _gather_candidates(tables, prompts[row], work)
            _write_acts(work, nbest[row])


@kernel
def _gather_candidates(tables: Tables, prompt: Prompt, work: Work) -> None:
    work.candidate_count = 0
    flag = _flag_asked_for(prompt, work)
    for number in range(work.topic_count):
        topic = work.topics[number]
        if topic.kind == AN_ITEM:
            _add_candidate(work, topic.type, topic.slot, topic.value, min(topic.presence, 1.0))
            continue
        for output in range(output_count(topic)):
            logit = work.logits[number, output] * (_SHARPEN_WRITTEN if work.written else 1.0)
            if logit < _LEAST_LOGIT:
                continue
            kind, slot, value = item_of(tables, prompt, topic, output)
            if flag != NO_SLOT and (kind == coded.AFFIRM or kind == coded.NEGATE):
                answer = tables.slots[flag].yes if kind == coded.AFFIRM else tables.slots[flag].no
                if answer >= 0:
                    kind, slot, value = coded.INFORM, flag, int(answer)
            if kind != NO_TYPE:
                _add_candidate(work, kind, slot, value, 1.0 if logit > _CERTAIN_LOGIT else chance(logit))


@kernel
def _flag_asked_for(prompt: Prompt, work: Work) -> int:
    """The slot that a bare yes or no would answer, if it turns out to be one that takes only those."""
    for number in range(work.topic_count):
        if work.topics[number].kind == A_FLAG:
            return NO_SLOT
    return sole_question(prompt) if prompt.kind == ASKING else NO_SLOT


@kernel
def _add_candidate(work: Work, kind: int, slot: int, value: int, p: float) -> None:
    """Keep the candidates in the order of their items, each once. Where there is no room, the least likely is lost."""
    candidates, count = work.candidates, work.candidate_count
    new = candidates[count].items[0]
    new.type, new.slot, new.value = kind, slot, value
    key, at = item_key(new), 0
    while item_key(candidates[at].items[0]) < key:
        at += 1
    if at < count and item_key(candidates[at].items[0]) == key:
        candidates[at].p = max(candidates[at].p, p)
        return
    for later in range(count, at, -1):
        candidates[later] = candidates[later - 1]
    new = candidates[at].items[0]
    new.type, new.slot, new.value, candidates[at].p = kind, slot, value, p
    if count < MAX_USER_ITEMS:
        work.candidate_count += 1
        return
    least = 0
    for number in range(count + 1):
        least = number if candidates[number].p < candidates[least].p else least
    for later in range(least, count):
        candidates[later] = candidates[later + 1]


@kernel
def _are_rivals(first: CodedItem, second: CodedItem) -> bool:
    """Whether no act holds both items: yes and no, two values for one slot, or two things said of one value."""
    if first.slot != second.slot:
        return False
    if first.slot == NO_SLOT:
        return bit(first.type) | bit(second.type) == bit(coded.AFFIRM) | bit(coded.NEGATE)
    return first.value == second.value or (first.type == coded.INFORM and second.type == coded.INFORM)


@kernel
def _write_acts(work: Work, nbest: Array[UserAct]) -> None:
    """Decide on one candidate after another, and keep the likeliest sets of them."""
    candidates, count = work.candidates, 1
    work.paths[0, 0].chosen, work.paths[0, 0].p = 0, 1.0
    for number in range(work.candidate_count):
        rivals, earlier, total = 0, 0.0, candidates[number].p
        for other in range(work.candidate_count):
            if other != number and _are_rivals(candidates[number].items[0], candidates[other].items[0]):
                rivals |= bit_if(other < number, other)
                earlier += candidates[other].p * (other < number)
                total += candidates[other].p
        # Its chance given that no earlier rival was chosen, where rivals share at most a chance of one
        p = min(candidates[number].p / max(max(total, 1.0) - earlier, 1e-9), 1.0)
        old, new, kept = work.paths[number & 1], work.paths[1 - (number & 1)], 0
        for at in range(count):
            taken = 0.0 if old[at].chosen & rivals else p
            kept = _keep(new, kept, old[at].chosen | bit(number), old[at].p * taken)
            kept = _keep(new, kept, old[at].chosen, old[at].p * (1 - taken))
        count = kept
    paths = work.paths[work.candidate_count & 1]
    for rank in range(len(nbest)):
        act, listed = nbest[rank], rank < count and (rank == 0 or paths[rank].p >= _LEAST_SCORE)
        for index in range(act.count):  # so that a list's bytes depend on this turn alone
            act.items[index].type, act.items[index].slot, act.items[index].value = 0, 0, 0
        act.count, act.score = 0, paths[rank].p if listed else 0.0
        rest = paths[rank].chosen if listed else 0
        while rest:
            item = candidates[lowest(rest)].items[0]
            coded.add(act, item.type, item.slot, item.value)
            rest ^= bit(lowest(rest))


@kernel
def _keep(paths: Array[ListPath], count: int, chosen: int, p: float) -> int:
    """Put a path in its place by probability, and return how many there are now."""
    if p <= 0 or (count == MAX_HYPOTHESES and p <= paths[count - 1].p):
        return count
    at = min(count, MAX_HYPOTHESES - 1)
    while at and paths[at - 1].p < p:
        paths[at] = paths[at - 1]
        at -= 1
    paths[at].chosen, paths[at].p = chosen, p
    return min(count + 1, MAX_HYPOTHESES)
