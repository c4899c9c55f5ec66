"""The three-rule policies of one setting: which conditions are worth testing, and the families that are raced."""

from itertools import product

import numpy as np

from benchmarks.rules.racing import Condition, Policy
from benchmarks.rules.simple_policies import input_names
from dialogue_gym.compiled.jit import TALK
from dialogue_gym.compiled.records import allocate
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import play

_SAMPLED_DIALOGUES = 300  # for each of three policies
_QUANTILES = (0.1, 0.3, 0.5, 0.7, 0.9)
_DISTINCT = 0.003  # the share of sampled turns in which a test has to differ from every other, and from a constant


class RuleSpace:
    """Conditions 2k and 2k + 1 are a test and its opposite. Each family is an array of `Policy` records."""

    def __init__(self, options, seed):
        system = Dialogues(options, 1).system
        domain, self.actions = system.domain, system.actions.names
        self.inputs = input_names(system)
        # No other summary action answers a request, or books, so a policy without this one never succeeds.
        # In a set, only a goal that books in every domain can do without an answer.
        several = options.has_several_domains
        self.finisher = self.actions.index("book" if not several and domain.traits.books else "answer")
        slots = {name for lane in getattr(system, "lanes", [system]) for name in lane.domain.slot_names[1:]}
        general = np.array([_is_general(name, slots) for name in self.inputs])
        # A set has too many inputs and actions to try them all, and those of a slot mean nothing in most domains.
        columns = np.flatnonzero(general) if several else np.argsort(~general, kind="stable")
        self.conditions = _distinct_conditions(_sample_inputs(options, self.finisher, seed), columns)
        self._all = np.arange(len(self.conditions))
        self._general = self._all[general[self.conditions["column"]]]
        self._general_actions = [number for number, name in enumerate(self.actions) if "(" not in name]
        self._tried = np.array(self._general_actions if several else range(len(self.actions)))
        # There, hanging up at once beats any two rules, and would leave no start for three that do better.
        self._first_tried = self._tried[self._tried != self.actions.index("bye")] if several else self._tried

    def size(self):
        """How many policies there are with the finisher among their actions, counting each opposite test once."""
        triples = self._triples(self._tried)
        return len(triples) * len(self._all) ** 2 // 2

    def two_rules(self):
        """All policies of one or two rules."""
        return _tidy([_product(self._all, self._first_tried, 0, self.finisher, self.finisher)])

    def general(self):
        """All that name no slot, and look at no hypothesis but the first."""
        triples = self._triples(self._general_actions)
        return _tidy([_product(self._general, a, self._general[::2], b, c) for a, b, c in triples])

    def extensions(self, condition, then, otherwise):
        """All that add one rule, in any place, to "`then` if `condition`, else `otherwise`"."""
        actions = self._tried if self.finisher in (then, otherwise) else self.finisher
        families = [
            _product(self._all, actions, condition, then, otherwise),
            _product(condition, then, self._all, actions, otherwise),
            _product(condition ^ 1, otherwise, self._all, actions, then),
        ]
        return _tidy(families)

    def with_actions(self, then, or_then, otherwise):
        """All with these actions, under any two conditions."""
        return _tidy([_product(self._all, then, self._all, or_then, otherwise)])

    def with_tests(self, one, other):
        """All with these two conditions or their opposites, in either order, and any actions."""
        orders = [([one, one ^ 1], other), ([other, other ^ 1], one)]
        actions = self._tried
        policies = _tidy([_product(first, actions, second, actions, actions) for first, second in orders])
        return policies[np.any([policies[part] == self.finisher for part in ("then", "or_then", "otherwise")], 0)]

    def rules(self, policy):
        """The policy as `simple_policies.as_policy` reads it."""
        first, then, second, or_then, otherwise = policy
        pairs = [(first, then), (second, or_then)]
        while pairs and pairs[-1][1] == otherwise:
            pairs.pop()
        texts = [f"{self.actions[action]} if {self._condition_text(condition)}" for condition, action in pairs]
        return [*texts, self.actions[otherwise]]

    def _triples(self, actions):
        return [(a, b, c) for a, b, c in product(actions, repeat=3) if b != c and self.finisher in (a, b, c)]

    def _condition_text(self, number):
        column, threshold, above = self.conditions[number].item()
        return f"{self.inputs[column]} {'>' if above else '<='} {threshold:.3g}"


def bases_of(policy):
    """The two-rule policies that are left when one of its rules is taken out, as (condition, then, otherwise)."""
    first, then, second, or_then, otherwise = policy
    bases = [(first, then, otherwise), (first, then, or_then), (second, or_then, otherwise)]
    return [(test ^ 1, b, a) if test & 1 else (test, a, b) for test, a, b in bases if a != b]


def _is_general(name, slots):
    about_a_slot = "(" in name or any(f".{slot}." in name for slot in slots)
    return not about_a_slot and not name.startswith(("nbest1", "nbest2", "calendar"))


def _sample_inputs(options, finisher, seed):
    """The inputs in each turn of a careful policy, a random one, and one that always takes the finisher."""
    turns = []

    def note(batch, actions):
        turns.append(np.hstack([batch.system.observe(), batch.system.masks()])[batch.phase == TALK])

    for policy in ("handcrafted", "random", lambda observations, masks: np.full(len(masks), finisher)):
        list(play(*load_policy(policy, **vars(options)), _SAMPLED_DIALOGUES, seed, watch=note))
    return np.concatenate(turns)


def _distinct_conditions(sample, columns):
    """Each input is cut at 0, at 0.5 and at quantiles of its other values. Of tests that are alike, the first stays."""
    seen, conditions = np.packbits(np.zeros((1, len(sample)), np.bool_), 1), []
    for column in columns:
        values = sample[:, column].copy()
        between = values[(values > 0) & (values < 1)]
        quantiles = np.ceil(100 * np.quantile(between, _QUANTILES)) / 100 if len(between) else ()
        for threshold in np.array([0, 0.5, *quantiles], np.float32):
            outcomes = np.packbits(values > threshold)
            differing = np.bitwise_count(seen ^ outcomes).sum(1) / len(sample)
            if np.minimum(differing, 1 - differing).min() >= _DISTINCT:
                seen = np.vstack([seen, outcomes])
                conditions += [(column, threshold, True), (column, threshold, False)]
    return np.array(conditions, Condition)


def _product(*choices):
    grids = np.meshgrid(*choices, indexing="ij", copy=False)
    policies = allocate(Policy, *grids[0].shape)
    for name, grid in zip(Policy.field_names, grids, strict=True):
        policies[name] = grid
    return policies.ravel()


def _tidy(families):
    """Write policies that are the same by logic alone in one way, and keep one of each. The shortest come first."""
    policies = np.concatenate(families)
    first, then, second, or_then, otherwise = (policies[name].astype(np.int64) for name in Policy.field_names)
    or_then = np.where(second == first, otherwise, or_then)  # the second rule never applies
    otherwise = np.where(second == first ^ 1, or_then, otherwise)  # it always does
    # "a if p, else b if q, else a" is "a if p or not q, else b", where the order of the two conditions is free.
    swap = (then == otherwise) | (then != or_then) & (second & 1 == 1)
    second, or_then, otherwise = np.where(swap, [second ^ 1, otherwise, or_then], [second, or_then, otherwise])
    either = (then == or_then) & (or_then != otherwise)
    first, second = np.where(either & (second < first), [second, first], [first, second])
    rules = 3 - (or_then == otherwise) * (1 + (then == otherwise))
    first, second = first * (rules > 1), second * (rules > 2)
    shape = (4, 2**9, 2**9, 2**9, 2**15, 2**15)
    keys = np.sort(np.ravel_multi_index((rules, then, or_then, otherwise, first, second), shape))
    _, then, or_then, otherwise, first, second = np.unravel_index(keys[np.diff(keys, prepend=-1) > 0], shape)
    tidied = allocate(Policy, len(first))
    for name, values in zip(Policy.field_names, (first, then, second, or_then, otherwise), strict=True):
        tidied[name] = values
    return tidied
