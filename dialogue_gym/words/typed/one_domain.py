"""Reading one text in one domain."""

from functools import cached_property

from dialogue_gym.acts.act import Act
from dialogue_gym.acts.coded import MAX_HYPOTHESES, SystemAct
from dialogue_gym.acts.transcript import NBest
from dialogue_gym.compiled.bits import members_of
from dialogue_gym.compiled.records import allocate
from dialogue_gym.domains.coded.codec import Codec, store
from dialogue_gym.domains.domain import Domain
from dialogue_gym.words.coded import CodedUtterance
from dialogue_gym.words.lexicon import Lexicon
from dialogue_gym.words.model import WordsModel, load_words_model
from dialogue_gym.words.prompts import Prompt, note_prompts
from dialogue_gym.words.samples import store_texts
from dialogue_gym.words.typed.features import Describer
from dialogue_gym.words.typed.listing import Lister
from dialogue_gym.words.typed.network import Network
from dialogue_gym.words.typed.spotter import Spotter
from dialogue_gym.words.typed.tokens import Context
from dialogue_gym.words.understanding.decoder import Decoder


class Prompter:
    """Keeps what the system has said last in one domain, as the context of the reply."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self.codec = lexicon, Codec(lexicon.domain, strict=False)
        self._system_acts, self.prompts = allocate(SystemAct, 1), allocate(Prompt, 1)

    def context(self, system_act: Act | str, today: int = 0) -> Context:
        """After `repeat()` or `help()` the question before it still stands."""
        domain, prompt = self._lexicon.domain, self.prompts[0]
        store(self.codec.encode(system_act, False, today * domain.traits.has_calendar), self._system_acts[0])
        note_prompts(self._lexicon.booking_slot, self._system_acts, self.prompts)
        questioned = tuple(slot for slot in members_of(prompt["questioned"]) if domain.slots[slot].constraint)
        values = ((slot, int(prompt["value"][slot])) for slot in members_of(prompt["stated"]) if slot)
        stated = tuple((slot, domain.slots[slot].values[value] if value >= 0 else "") for slot, value in values)
        return Context(int(prompt["kind"]), bool(prompt["repeated"]), questioned, stated, today)


class DomainReader:
    """Set `context` before reading, by way of `prompter`."""

    def __init__(self, domain: Domain, model: WordsModel, network: Network) -> None:
        self.domain, self._network = domain, network
        self._lexicon = Lexicon(domain, model, with_names=True)
        self._spotter = Spotter(self._lexicon, network.known)
        self._describer, self._lister = Describer(self._spotter, network.taught), Lister(self._spotter)
        self.prompter, self.context = Prompter(self._lexicon), Context()
        self._fitted_words = set() if model is load_words_model() else set(model.decoder.known_words)
        self._fitted_words -= set(load_words_model().decoder.known_words) if not model.decoder.names_terms else set()

    def read(self, text: str) -> NBest:
        """A decoder fitted to the owner's callers takes over where it knows words that the network does not."""
        if not (tokens := self._spotter.tokens(text, self.context)):
            return [(Act(), 1.0)]
        chances = self._network.chances(self._describer.inputs(tokens, self.context))
        nbest = self._lister.acts(tokens, chances, self.context)
        unread = [token.words[0] for token in tokens if "strange" in token.shapes or not nbest[0][0].items]
        if self._fitted_words.isdisjoint(unread):
            return nbest
        word_lists = allocate(CodedUtterance, 1, 1)
        store_texts(self._lexicon, [(text, 1.0)], word_lists[0])
        decoded = self._fitted.decode(self.prompter.prompts, word_lists, MAX_HYPOTHESES)[0]
        fitted = self.prompter.codec.decode_nbest(decoded)
        return fitted if fitted[0][0].items else nbest

    @cached_property
    def _fitted(self) -> Decoder:
        return Decoder(self._lexicon)
