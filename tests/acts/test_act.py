import contextlib
import json
import random

import pytest

from dialogue_gym.acts.act import ACT_TYPES, MAX_TEXT_LENGTH, Act, Item
from dialogue_gym.errors import InputError

# Each distinct act of the two example dialogues of CLASSiC D3.4.
TOWNINFO = """hello() thankyou() ack() repeat() hello(=bar) reqmore() request(near) deny() request(stars) bye()
inform(music=Ethnic,drinks=wine) inform(name=none,type=bar,music=Ethnic) reqalts(music=Pop) request(phone)
deny(drinks=beer,drinks=wine) deny(drinks=cocktails,drinks=wine) request(addr) request(pricerange)
confirm(drinks=dontcare)""".split()  # noqa: SIM905
TOWNINFO += [
    'inform(name="Carnaby Street",type=bar,drinks=beer,music=Pop)',
    'inform(name="The Parrot",type=bar,drinks=wine,music=Pop)',
    'inform(name="The Parrot",phone="728-66-32")',
    'inform(name="The Parrot",addr="Art Square")',
]
SCHEDULING = [
    *("request(timetype)", "inform(time=pm)", "request(dayofweektype)", "inform(dayofweek=Saturday)"),
    *("inform(dayofweek=Sunday)", "inform(time=am)", "negate(dayofweek=Monday)"),
    "inform(name=none, dayofweek=Saturday, time=pm)",
    "inform(name=none, dayofweek=Sunday, time=pm)",
    "inform(name=none, time=am, dayofweek=Sunday)",
    "inform(name=none, dayofweek=Monday, time=am)",
    'inform(name="2010-01-18 pm", time=pm, dayofweek=Monday, booking=option)',
    'inform(name="2010-01-18 pm",booking=final)',
]
AWKWARD = "ab é1\"',=!|()[]\\\n\t\x00"


@pytest.mark.parametrize("text", TOWNINFO + SCHEDULING)
def test_published_acts_print_as_they_were_read(text):
    assert str(Act.parse(text)) == text.replace(", ", ",")


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("null()", []),
        ("hello(=bar)", [("hello", None, "bar", True)]),
        ("deny(a=x,a=y)", [("deny", "a", "x", False), ("deny", "a", "y", True)]),
        ("inform(name=none,name!=x)", [("inform", "name", "none", True), ("inform", "name", "x", False)]),
        ("confreq(a=x,b)", [("confreq", "a", "x", True), ("confreq", "b", None, True)]),
        (" Ack ( ) | BYE() ", [("ack", None, None, True), ("bye", None, None, True)]),
        ("inform( food = modern european )", [("inform", "food", "modern european", True)]),
        ("inform(name=Rosa's)", [("inform", "name", "Rosa's", True)]),
        ("inform(name='a, b')", [("inform", "name", "a, b", True)]),
        (r'inform(name="\"A\", b=c|(d) [e]")', [("inform", "name", '"A", b=c|(d) [e]', True)]),
    ],
)
def test_notation_gives_these_items(text, items):
    assert list(Act.parse(text)) == items


def test_turns_with_the_same_items_are_equal():
    first, second = Act.parse("ack()|inform(a=x,b=y)"), Act.parse("inform(b=y)|inform(a=x,a=x)|ack()|null()")
    assert first == second
    assert hash(first) == hash(second)
    assert Act.parse("deny(a=x,a=y)") != Act.parse("deny(a=y,a=x)")


def test_a_value_stated_without_a_rejected_one_is_not_printed_as_rejected():
    assert str(Act([Item("deny", "a", "y", equal=True)])) == "inform(a=y)"


def test_any_items_read_back_equal():
    rng = random.Random(0)

    def word():
        return rng.choice([None, "a", "".join(rng.choices(AWKWARD, k=rng.randrange(5)))])

    for _ in range(5000):
        kinds = [*rng.sample(ACT_TYPES, 2), "deny"]
        act = Act(Item(rng.choice(kinds), word(), word(), rng.random() < 0.7) for _ in range(rng.randrange(5)))
        assert Act.parse(str(act)) == act


def test_damaged_text_is_refused_or_reads_back_equal():
    rng = random.Random(1)
    accepted = 0
    for _ in range(5000):
        text = list("|".join(rng.sample(TOWNINFO, 2)))
        for _ in range(rng.randrange(1, 3)):
            place = rng.randrange(len(text))
            text[place : place + rng.randrange(2)] = rng.choice(AWKWARD)
        act = None
        with contextlib.suppress(InputError):
            act = Act.parse("".join(text))
        if act is not None:
            accepted += 1
            assert Act.parse(str(act)) == act
    assert 0 < accepted < 5000


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "expected an act"),
        ("inform", "expected an act"),
        ("inform(food=thai", "character 8"),
        ("inform(food=)", "slot=value"),
        ("inform(a=x,)", "slot or slot=value"),
        ("inform(a=x=y)", "quote text"),
        ("ack() bye()", "or the end"),
        ("ack()|", "expected an act"),
        ("null(a=x)", "holds nothing"),
        ("infrom(a=x)", "did you mean 'inform'"),
        (r'inform(a="C:\data")', "backslash"),
        (None, "must be text"),
        pytest.param("x" * (MAX_TEXT_LENGTH + 1), "at most", id="too long"),
    ],
)
def test_mistakes_are_named(text, cause):
    with pytest.raises(InputError, match=cause):
        Act.parse(text)


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ("inform(a='x';b=y)", "inform(a=x,b=y)"),
        ("inform(a=x y; b='p;q, r')", 'inform(a="x y",b="p;q, r")'),
        ("inform(name='rosa's place';area=north)", "inform(name=rosa's place,area=north)"),
        ("?request(a)", "request(a)"),
        ("?reqmore()", "reqmore()"),
        ("?select(a=x;a=y)", "select(a=x,a=y)"),
        ("?confirm(a=dont_care)", "confirm(a=dontcare)"),
        ("inform_no_match(a=x;b=y)", "inform(name=none,a=x,b=y)"),
        ("goodbye()", "bye()"),
        ("inform(a=x)&request(b)", "inform(a=x)|request(b)"),
        ('inform(="x & y") & deny(a="z")&iconfirm(b="w")', 'inform(="x & y")|deny(a=z)|confreq(b=w)'),
    ],
)
def test_rnnlg_and_alex_notation_is_read(theirs, ours):
    assert list(Act.parse(theirs)) == list(Act.parse(ours))


@pytest.mark.parametrize("value", ["x;y", "fish & chips", "why?", "dont_care"])
def test_their_marks_stay_text_in_cambridge_notation(value):
    assert list(Act.parse(f"inform(a={value})")) == [("inform", "a", value, True)]


@pytest.mark.parametrize("sign", [*"~:+*^%≤≥≠≈\uff1d", "<>", "==", "<<", "<=x ", "~=", "+=", "-=", ":=", "->"])
@pytest.mark.parametrize("act", ["inform(price{}20)", "request(area,price{}20)", "?confirm(a='x';price{}20)"])
def test_no_other_operator_becomes_part_of_a_slot(act, sign):
    with pytest.raises(InputError, match="malformed"):
        Act.parse(act.format(sign))


@pytest.mark.parametrize("text", ["inform(price<=20,leave>=10:15)", "deny(stars>3,stars<-2.5)", 'inform(a<="£4")'])
def test_a_bound_reads_back_as_it_was_written(text):
    assert str(Act.parse(text)) == text
    assert Act.parse("inform(price <= 20)").items == (("inform", "price", "<=20", True),)


@pytest.mark.parametrize("slot", ["20%", "price?", "[price]", "{price}", "-price", "price.", "a\nb", "a\\b", "\u200c"])
def test_a_slot_with_signs_needs_quotes(slot):
    with pytest.raises(InputError, match="quote a slot"):
        Act.parse(f"request({slot})")
    assert Act.parse(f"request({json.dumps(slot)})").items == (Item("request", slot),)


@pytest.mark.parametrize(
    "slot", ["price range", "hotel-area", "a.b", "km/h", "chef's dish", "m²", "कीमत", "\u0646\u200c\u0647"]
)
def test_a_slot_of_words_needs_no_quotes(slot):
    assert Act.parse(f"inform({slot} = <20)").items == (Item("inform", slot, "<20"),)
