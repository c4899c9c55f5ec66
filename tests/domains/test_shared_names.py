"""A caller names an entity whose name several rows share."""

import pytest

from dialogue_gym import DialogueManager, draft_domain

MENU = """name,kind,size,price
Margherita,pizza,small,6.00
Margherita,pizza,large,9.00
Diavola,pizza,small,7.00
Diavola,pizza,large,11.00
Minestrone,soup,small,4.00
Minestrone,soup,large,5.00
"""


@pytest.fixture
def manager(write):
    manager = DialogueManager("handcrafted", draft_domain(write("menu.csv", MENU)).domain)
    manager.start()
    return manager


@pytest.mark.parametrize(
    ("turns", "size", "price"),
    [
        (["inform(name=Diavola,size=large)"], "large", "11.00"),
        (["inform(name=Diavola)"], "small", "7.00"),
        (["inform(name=Diavola)", "inform(size=large)"], "large", "11.00"),
        (["inform(name=Diavola)", "deny(size=small)"], "large", "11.00"),
        (["inform(size=large)", "inform(name=Diavola)"], "large", "11.00"),
        (["inform(name=Diavola,size=large)", "inform(name=Margherita,size=small)"], "small", "6.00"),
        (["inform(size=small)", 'inform(name="Diavola (2)")'], "large", "11.00"),
    ],
)
def test_a_stated_value_chooses_the_row(manager, turns, size, price):
    for turn in turns:
        manager.respond(turn)
    told = {item.slot: item.value for item in manager.respond("request(price)")}
    assert (told["size"], told["price"]) == (size, price)


def test_in_words(manager):
    manager.respond_text("A large margherita")
    manager.respond_text("how much is it")
    assert "9.00" in manager.sentence
