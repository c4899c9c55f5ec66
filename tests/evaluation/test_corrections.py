from dataclasses import replace

import dialogue_gym as dg
from dialogue_gym.domains.loading import load_domain
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts


def test_confirmations_are_those_of_the_transcripts_in_every_batch():
    result = dg.evaluate("wizard", domain="railway", dialogues=1100)
    held = list(transcripts(*load_policy("wizard", domain="railway"), 1100, 0))
    counts = [sum("confirm" in turn.system.types for turn in dialogue.turns) for dialogue in held]
    assert result.confirmations.tolist() == counts
    assert result.confirmation_rate == sum(counts) / sum(len(dialogue.turns) - 1 for dialogue in held) > 0


def test_without_noise_there_are_no_errors():
    for domain in "towninfo", "appointment", "railway":
        result = dg.evaluate("wizard", domain=domain, error_rate=0.0, dialogues=300)
        assert result.errors_corrected == result.errors_uncorrected == 0


def test_errors_are_those_that_a_manager_s_belief_shows():
    town = load_domain("towninfo")
    options = {
        "domain": replace(town, goals=replace(town.goals, changes=0, no_match=0)),
        "error_rate": 0.4,
        "n_best": 1,
    }
    result, constraints = dg.evaluate("wizard", dialogues=200, **options), [s.name for s in town.slots if s.constraint]
    manager, agreeing = dg.DialogueManager("wizard", **options), 0
    for number, dialogue in enumerate(transcripts(*load_policy("wizard", **options), 200, 0)):
        manager.start()
        wrong, corrected, misheard = set(), 0, set()
        for turn in (turn for turn in dialogue.turns if turn.user is not None):
            ended = manager.respond(turn.nbest).types == ("bye",)
            misheard |= {
                (item.slot, item.value) for act, _ in turn.nbest for item in act if item not in turn.user.items
            }
            levels = dict(zip(constraints, manager.register.split("-")[1], strict=True))
            tops = {slot: next(iter(values)) for slot, values in manager.belief.items() if levels[slot] != "0"}
            off = {slot for slot, top in tops.items() if top != dialogue.goal.constraints.get(slot, "dontcare")}
            corrected += len(wrong - off)
            wrong = {slot for slot in off if slot in wrong or (slot, tops[slot]) in misheard}
            if ended:
                break
        agreeing += (corrected, len(wrong)) == (result.corrected[number], result.uncorrected[number])
    assert result.errors_corrected > 0.1 and result.errors_uncorrected > 0.05
    assert agreeing >= 185  # a bare "dontcare" has no slot, and the manager stops at a misheard goodbye
