"""The stage that puts users' acts into words."""

from typing import Any

from dialogue_gym.acts.coded import UserAct
from dialogue_gym.compiled.bits import bit, has, lowest, size
from dialogue_gym.compiled.jit import SKIP, kernel, stage
from dialogue_gym.compiled.records import Array, Grid, Ints
from dialogue_gym.compiled.rng import Rng, fraction, scramble
from dialogue_gym.words.choices import Option, draw_option
from dialogue_gym.words.coded import CodedUtterance, append_word
from dialogue_gym.words.prompts import Prompt
from dialogue_gym.words.speaking import tables
from dialogue_gym.words.speaking.planning import plan
from dialogue_gym.words.speaking.tables import FIRST_ROLE, FIRST_RULE, NO_ITEM, NO_RULE, ROUGH, Clause, Grammar, Turn

_WORDS_STREAM, _CALLER_STREAM = 2**31, 2**31 + 1  # far from a dialogue's other streams


@stage
def say(
    arrays: tuple[Any, ...],
    scratch: Array[Turn],
    own_rngs: Array[Rng],
    teaching: bool,
    written: bool,
    phase: Ints,
    rngs: Array[Rng],
    callers: Ints,
    prompts: Array[Prompt],
    acts: Grid[UserAct],
    said: Grid[CodedUtterance],
) -> None:
    """Word each row's acts, as tokens if they are to be `written`, and else as the lexicon's words.

    A row's acts share their random numbers, so that they read alike. After the first they end at a score of zero.
    """
    grammar, turn, rng = Grammar(*arrays), scratch[0], own_rngs[0]
    for row in range(len(phase)):
        if phase[row] == SKIP:
            continue
        turn.caller = scramble(callers[row], _CALLER_STREAM)
        turn.style = min(int(fraction(turn.caller, 0) * ROUGH * (2 if teaching else 1)), ROUGH)
        for rank in range(acts.shape[1]):
            act, utterance = acts[row, rank], said[row, rank]
            utterance.length, utterance.score = 0, act.score if written else 1.0
            if rank == 0 or act.score > 0:
                rng.state = scramble(rngs[row].state, _WORDS_STREAM)
                plan(grammar, rng, prompts[row], act, turn)
                _say_clauses(grammar, rng, own_rngs[1], turn)
                _write(grammar, turn, written, utterance)


@kernel
def _write(grammar: Grammar, turn: Turn, written: bool, utterance: CodedUtterance) -> None:
    for at in range(turn.length):
        if written:
            append_word(utterance, turn.tokens[at])
        else:
            token = grammar.tokens[turn.tokens[at]]
            for word in range(token.start, token.end):
                append_word(utterance, grammar.words[word])


@kernel
def _say_clauses(grammar: Grammar, rng: Rng, habits: Rng, turn: Turn) -> None:
    """Where there would be more than two sentences, statements are joined in pairs."""
    turn.length, joined, sentences = 0, False, 0
    for index in range(turn.clause_count):
        last = turn.tokens[turn.length - 1] if turn.length else tables.COMMA
        is_crowded = sentences + turn.clause_count - index > 1 and turn.style != ROUGH
        joined = last == tables.FULL_STOP and is_crowded and not joined
        if joined:
            turn.length -= 1
            _put(grammar, turn, tables.COMMA)
            _put(grammar, turn, tables.AND)
        elif last == tables.FULL_STOP or last == tables.QUESTION_MARK:
            sentences += 1
        _expand(grammar, rng, habits, turn, turn.clauses[index])


@kernel
def _expand(grammar: Grammar, rng: Rng, habits: Rng, turn: Turn, clause: Clause) -> None:
    """Draw a line of the clause's rule, and so on for each rule within it."""
    frames, turn.depth = grammar.frames[0], 0
    _push(turn, clause.part, lowest(clause.members) if clause.members else NO_ITEM)
    link, begins_modifier = -1, False
    while turn.depth:
        turn.depth -= 1
        part, item, rule = int(turn.parts[turn.depth]), int(turn.about[turn.depth]), NO_RULE
        if part >= 0:
            if begins_modifier and part != tables.COMMA:  # "with a pool with parking" becomes "with a pool and parking"
                repeats = part == link and tables.FIRST_LINK <= part <= tables.LAST_LINK
                link, part, begins_modifier = part, tables.AND if repeats else part, False
            _put(grammar, turn, part)
        elif part <= FIRST_RULE:
            rule = FIRST_RULE - part
        elif part <= tables.FIRST_SLOT:
            for place in range(turn.count):
                if turn.slot[place] == tables.FIRST_SLOT - part and turn.value[place] != NO_RULE:
                    rule = int(turn.value[place])
        elif part <= FIRST_ROLE:
            rule = int(grammar.forms[turn.form[item]].roles[FIRST_ROLE - part])
            begins_modifier |= part == tables.POST
        elif part == tables.VALUE:
            rule = int(turn.value[item])
        elif part == tables.FRAME:
            rule = clause.frame
        elif part == tables.WANTED:
            rule = int(frames.counted if clause.head != NO_ITEM or frames.thing != NO_RULE else frames.uncounted)
        elif part == tables.HEAD:
            _push(turn, FIRST_RULE - frames.thing if clause.head == NO_ITEM else tables.NOUN, clause.head)
        else:
            _push_list(grammar, turn, clause, part)
        if rule != NO_RULE:
            option = _draw(grammar, rng, habits, turn, rule)
            for at in range(option.end - 1, option.start - 1, -1):
                _push(turn, grammar.pool[at], item)


@kernel
def _draw(grammar: Grammar, rng: Rng, habits: Rng, turn: Turn, rule: int) -> Option:
    choice = grammar.choices[grammar.rules[rule].choices[turn.style]]
    if not grammar.rules[rule].is_habit:
        return draw_option(choice, grammar.options, rng)
    habits.state = scramble(turn.caller, rule + 1)
    return draw_option(choice, grammar.options, habits)


@kernel
def _push_list(grammar: Grammar, turn: Turn, clause: Clause, part: int) -> None:
    """The clause's items in one role. Modifiers simply follow one another, and all else goes "x, y and z"."""
    members, role = clause.members, tables.THE_SLOT
    if part == tables.PRES:
        members, role = clause.before, tables.PRE
    elif part == tables.POSTS:
        members, role = members & ~clause.before & ~(0 if clause.head == NO_ITEM else bit(clause.head)), tables.POST
    elif part != tables.TOPIC_LIST:
        role = tables.PRED if part == tables.PREDS else tables.SHORT if part == tables.SHORTS else tables.SLOT
    count = left = size(members)
    for place in range(turn.count - 1, -1, -1):
        if has(members, place):
            goes_on = role == tables.POST and place > 0 and has(members, place - 1) and _is_next(grammar, turn, place)
            _push(turn, tables.NEXT if goes_on else role, place)
            if left > 1 and role != tables.PRE and role != tables.POST:
                _push(turn, tables.AND if left == count and role != tables.SHORT else tables.COMMA, place)
            left -= 1


@kernel
def _is_next(grammar: Grammar, turn: Turn, place: int) -> bool:
    """Whether the item runs on from the one before, as the month does in "the 5th of may"."""
    form, before = grammar.forms[turn.form[place]], grammar.forms[turn.form[place - 1]]
    return bool(form.rank == before.rank + 1 and form.roles[FIRST_ROLE - tables.NEXT] != NO_RULE)


@kernel
def _push(turn: Turn, part: int, item: int) -> None:
    if turn.depth < len(turn.parts):
        turn.parts[turn.depth], turn.about[turn.depth] = part, item
        turn.depth += 1


@kernel
def _put(grammar: Grammar, turn: Turn, number: int) -> None:
    """Add a token, with "an" before a vowel, and no word twice where a wording meets a value: "second class class"."""
    token = grammar.tokens[number]
    if turn.length:
        previous = turn.tokens[turn.length - 1]
        if grammar.tokens[previous].last == number:
            return
        if previous == token.first or (previous == tables.COMMA and number in (tables.FULL_STOP, tables.QUESTION_MARK)):
            turn.length -= 1
        elif previous == tables.A and token.takes_an:
            turn.tokens[turn.length - 1] = tables.AN
    if turn.length < len(turn.tokens) and (turn.length or number != tables.COMMA):
        turn.tokens[turn.length] = number
        turn.length += 1
