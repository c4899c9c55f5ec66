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
        (["inform(name=Diavola,size=large)"], "large", "11"),
        (["inform(name=Diavola)"], "small", "7"),
        (["inform(name=Diavola)", "inform(size=large)"], "large", "11"),
        (["inform(name=Diavola)", "deny(size=small)"], "large", "11"),
        (["inform(size=large)", "inform(name=Diavola)"], "large", "11"),
        (["inform(name=Diavola,size=large)", "inform(name=Margherita,size=small)"], "small", "6"),
        (["inform(size=small)", 'inform(name="Diavola (2)")'], "large", "11"),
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
    assert "price is 9" in manager.sentence


@pytest.mark.parametrize("words", ["what is the price", "what does it cost", "How much?", "and how much"])
def test_the_only_column_of_money_answers_to_the_usual_words(write, words):
    table = write("menu.csv", MENU.replace("price", "Charge per head"))
    manager = DialogueManager("handcrafted", draft_domain(table).domain)
    manager.start()
    manager.respond_text("A large margherita")
    assert str(manager.understand(words)[0][0]) == "request(charge_per_head)"
