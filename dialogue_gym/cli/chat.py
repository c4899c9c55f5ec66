"""`chat`."""

import json
import os
import secrets
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from dialogue_gym.cli.options import EnvId, Json, PolicyName, resolve_code, with_env_options
from dialogue_gym.errors import InputError
from dialogue_gym.files import user_path


@with_env_options
def chat(
    env_id: EnvId = None,
    policy: PolicyName = "handcrafted",
    seed: Annotated[int | None, typer.Option(min=0, help="The same seed gives the same goal.")] = None,
    corpus: Annotated[Path | None, typer.Option(metavar="FILE", help="Add the dialogue to this corpus.")] = None,
    decoder: Annotated[str | None, typer.Option(metavar="FILE", help="From `fit words`, or module:function.")] = None,
    as_json: Json = False,
    *,
    options: dict[str, Any],
) -> None:
    """Be the user, with a goal card, against a policy. You are heard without errors unless you give --error-rate."""
    from dialogue_gym.chat.conversation import Conversation
    from dialogue_gym.chat.several import SetConversation
    from dialogue_gym.chat.terminal import reader, write
    from dialogue_gym.corpus.writing import append_dialogue, check_appendable
    from dialogue_gym.policies.loading import load_policy

    if "user" in options:
        raise InputError("you are the user in a chat, so it takes no --user")
    noise = {} if "error_model" in options else {"error_rate": 0.0}
    loaded, chosen = load_policy(policy, env_id, **noise | options)
    domain, seed = chosen.load_domains(), secrets.randbelow(10**6) if seed is None else seed
    if chosen.has_several_domains and "patience" in options:
        raise InputError("with several domains you decide when to hang up, so chat takes no --patience")
    understand = decoder and resolve_code(decoder, "decoder")
    if corpus:
        corpus = user_path(corpus)
        _check_writable(corpus)
        check_appendable(corpus, domain)
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        write(f"Talking to {policy} in {domain.name}, with --seed {seed}")
        kind = SetConversation if chosen.has_several_domains else Conversation
        conversation = kind(loaded, chosen, reader(domain), write, understand, recorded=bool(corpus))
        try:
            transcript = conversation.run(seed)
        except EOFError:
            raise InputError("the input ended before your first reply, so there is no dialogue to score") from None
        notes: dict[str, Any] = {"seed": seed, "retries": conversation.retries, "scoring": chosen.scoring}
        if corpus:
            transcript.id, transcript.notes = f"chat-{secrets.token_hex(4)}", {"policy": Path(policy).name, **notes}
            append_dialogue(corpus, domain, transcript)
            write(f"Added to {corpus}")
    if as_json and (outcome := transcript.outcome):
        print(json.dumps({"policy": policy, **notes, **asdict(outcome), "classic_score": outcome.classic_score}))


def _check_writable(corpus: Path) -> None:
    """Before the conversation, which would otherwise be lost."""
    nearest = next(path for path in (corpus, *corpus.absolute().parents) if path.exists())
    if not os.access(nearest, os.W_OK) or (nearest != corpus and not nearest.is_dir()):
        raise InputError(f"cannot write {corpus}; choose another file")
