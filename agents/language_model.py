"""A language model learns from a teacher's dialogues (SFT) and then from reward (GRPO), with TRL's own trainers.

python agents/language_model.py --out runs/tiny
python agents/language_model.py --out runs/smol --model HuggingFaceTB/SmolLM2-135M-Instruct --dialogues 700 --steps 0

It needs the `trl` extra. The same command goes on from its last checkpoint.
"""

import argparse
import json
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from datasets import Dataset
from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers
from transformers import (
    AutoModelForCausalLM,
    AutoTokenizer,
    DynamicCache,
    LlamaConfig,
    PreTrainedTokenizerFast,
    TrainerCallback,
    set_seed,
)
from transformers.trainer_utils import get_last_checkpoint
from transformers.utils.chat_parsing import response_parser
from transformers.utils.chat_template_utils import get_json_schema, render_jinja_template
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer
from trl.chat_template_utils import parse_response

import dialogue_gym as dg
from dialogue_gym.acts.transcript import Outcome

START, END, PAD, UNKNOWN = "<|im_start|>", "<|im_end|>", "<|endoftext|>", "<|unknown|>"
LONGEST_REPLY = 100  # tokens

# A fine-tuned model needs neither instructions nor schemas. This leaves out those, the turn's number, a score of 1,
# and all matches of a search but the first. A call is written as request{"slot":"area"}.
CHAT_TEMPLATE = r"""
{%- for message in messages if message.role != "system" %}
    {%- if message.role == "assistant" %}
        {{- "<|im_start|>" }}
        {%- generation %}
            {%- for call in message.tool_calls or [] %}
                {{- call.function.name + call.function.arguments | tojson(separators=(",", ":")) }}
            {%- else %}
                {{- message.content }}
            {%- endfor %}
            {{- "<|im_end|>" }}
        {%- endgeneration %}
    {%- elif message.content.startswith('{"count"') %}
        {{- message.content.split('}, {"')[0].replace('": ', '":').replace(', "', ',"').removesuffix("}]}") }}
    {%- elif message.content.startswith("Turn ") %}
        {{- message.content.partition("\n")[2].replace("User (1.00):", "") }}
    {%- else %}
        {{- message.content }}
    {%- endif %}
{%- endfor %}
{%- if add_generation_prompt %}
    {{- "<|im_start|>" }}
{%- endif %}"""
RESPONSE_TEMPLATE = {
    "defaults": {"role": "assistant"},
    "start_anchor": START,
    "fields": {
        "tool_calls": {
            "open_pattern": r"(?P<name>\w+)(?=\{)",
            "close": END,
            "repeats": True,
            "content": "json",
            "transform": {"type": "function", "function": {"name": "{name}", "arguments": "{content}"}},
        },
        "content": {"close": END, "content": "text"},
    },
}

# Otherwise each tool's schema is made anew for each reply, which takes longer than a tiny model's gradient.
response_parser.get_json_schema = cache(get_json_schema)

# TRL's defaults are for large models on a GPU.
ON_CPU = {"bf16": False, "activation_checkpointing": False, "dataloader_pin_memory": False, "save_total_limit": 1}
SFT = ON_CPU | {"assistant_only_loss": True, "warmup_steps": 0.03, "adam_beta2": 0.98}
TINY_SFT = {
    "num_train_epochs": 3,
    "learning_rate": 3e-3,
    "per_device_train_batch_size": 8,
    "train_sampling_strategy": "group_by_length",
    "logging_steps": 100,
}
PRETRAINED_SFT = {
    "num_train_epochs": 1,
    "learning_rate": 4e-4,
    "per_device_train_batch_size": 1,  # so nothing is padded
    "gradient_accumulation_steps": 2,
    "save_steps": 20,
}
GRPO = ON_CPU | {
    "num_generations": 8,
    "min_p": 0.1,  # else one rollout in eight ends in broken JSON, and that penalty drowns what the others teach
    "max_completion_length": 1000,  # of a whole dialogue, with what the tools return
    "generation_kwargs": {"max_new_tokens": LONGEST_REPLY},
    "save_steps": 10,
}
TINY_GRPO = {"learning_rate": 1.2e-4, "per_device_train_batch_size": 8, "gradient_accumulation_steps": 8}
PRETRAINED_GRPO = {"learning_rate": 1e-5, "per_device_train_batch_size": 1, "gradient_accumulation_steps": 8}


def teacher_dialogues(env_id, dialogues, teacher="handcrafted", **options):
    """Those that succeeded. As the template shows one match of a search, the teacher reads only one."""
    rows = dg.tool_demonstrations(teacher, env_id, dialogues, matches_read=1, **options)
    kept = [{"messages": row["messages"]} for row in rows if row["success"]]
    return Dataset.from_list(kept, on_mixed_types="use_json")  # each tool has other arguments


def with_templates(tokenizer):
    tokenizer.add_special_tokens({"eos_token": END, "pad_token": PAD, "extra_special_tokens": [START]})
    tokenizer.chat_template, tokenizer.response_template = CHAT_TEMPLATE, RESPONSE_TEMPLATE
    return tokenizer


def tiny_model(dialogues):
    """Random weights, and a token for each word, JSON key and JSON value of the dialogues."""
    split = pre_tokenizers.Split(Regex(r'<\|\w+\|>|[\[{,]*"[^"]*":?| ?\w+|.'), "isolated")
    texts, _ = render_jinja_template(list(dialogues["messages"]), chat_template=CHAT_TEMPLATE)
    pieces = {piece for text in texts for piece, _ in split.pre_tokenize_str(text)} | {PAD, UNKNOWN}
    words = Tokenizer(models.WordLevel({piece: number for number, piece in enumerate(sorted(pieces))}, UNKNOWN))
    words.pre_tokenizer, words.decoder = split, decoders.Fuse()
    tokenizer = with_templates(PreTrainedTokenizerFast(tokenizer_object=words, unk_token=UNKNOWN))
    config = LlamaConfig(
        vocab_size=len(tokenizer),
        hidden_size=128,
        intermediate_size=256,
        num_hidden_layers=3,
        num_attention_heads=4,
        initializer_range=0.05,
        tie_word_embeddings=True,
        bos_token_id=None,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    set_seed(0)
    return AutoModelForCausalLM.from_config(config), tokenizer


def pretrained_model(name):
    """The embeddings and the lower half of the layers stay as they are, which saves time and memory."""
    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    layers = model.base_model.layers
    for part in (model.get_input_embeddings(), *layers[: len(layers) // 2]):
        part.requires_grad_(False)
    return model, with_templates(AutoTokenizer.from_pretrained(name))


class Played(NamedTuple):
    transcript: dg.Transcript
    outcome: Outcome
    calls: int
    malformed: int


def play(model, tokenizer, env_id, dialogues, seed=0, at_once=50, **options):
    """The model's likeliest replies in the first dialogues of `evaluate`."""
    pool, played = [dg.ToolDialogue(env_id, **options) for _ in range(min(at_once, dialogues))], []
    while batch := pool[: dialogues - len(played)]:
        _run(model.eval(), [_talk(tokenizer, each, seed, number) for number, each in enumerate(batch, len(played))])
        played += [Played(each.transcript, each.outcome, each.calls, each.malformed) for each in batch]
    return played


def _talk(tokenizer, dialogue, seed, number):
    """Yields each token for the model to read, and is sent the token that the model would write next."""
    role, heard = "user", dialogue.start(seed, number)
    while not dialogue.done:
        message = {"role": role, "content": heard}
        prompt = tokenizer.apply_chat_template([message], add_generation_prompt=True, return_dict=False)
        for token in prompt:
            reply = [(yield token)]
        while reply[-1] != tokenizer.eos_token_id:
            token = yield reply[-1]
            reply.append(token if len(reply) < LONGEST_REPLY else tokenizer.eos_token_id)
        yield reply[-1]
        said = parse_response(tokenizer, reply, prefix=prompt)
        if calls := said.get("tool_calls"):
            role, heard = "tool", dialogue.call(**calls[0]["function"])
        else:
            role, heard = "user", dialogue.reply(said["content"])


@torch.inference_mode()
def _run(model, talks):
    """Every dialogue reads or writes one token at each step, so nothing is padded and nothing is read twice."""
    tokens, past = [next(talk) for talk in talks], DynamicCache(config=model.config)
    while talks:
        output = model(torch.tensor(tokens, device=model.device)[:, None], cache=past)
        tokens, going = [], []
        for row, likeliest in enumerate(output.logits[:, -1].argmax(-1).tolist()):
            with suppress(StopIteration):
                tokens.append(talks[row].send(likeliest))
                going.append(row)
        if 0 < len(going) < len(talks):
            past.batch_select_indices(torch.tensor(going))
        talks = [talks[row] for row in going]


class Clock(TrainerCallback):
    """Adds `cpu_seconds` to the log, counting on from a checkpoint's."""

    def on_train_begin(self, args, state, control, **_):
        self.began = time.process_time() - max((each["cpu_seconds"] for each in state.log_history), default=0)

    def on_log(self, args, state, control, **_):
        state.log_history[-1]["cpu_seconds"] = time.process_time() - self.began


def train(trainer):
    """Goes on from the last checkpoint, if there is one."""
    trainer.add_callback(Clock)
    trainer.train(resume_from_checkpoint=get_last_checkpoint(trainer.args.output_dir))
    trainer.save_model()
    trainer.save_state()
    return trainer.model


def claim(out, settings):
    """The checkpoints of another run would load without complaint."""
    path, text = out / "settings.json", json.dumps(settings)
    if path.exists() and path.read_text() != text:
        raise SystemExit(f"{out} holds a run with other settings: {path.read_text()}")
    out.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def learn(out, name, env_id, dialogues, steps, teacher="handcrafted", **options):
    """Yields the name, model and tokenizer of each stage as it ends. Without a `name`, the model is a tiny new one."""
    examples = teacher_dialogues(env_id, dialogues, teacher, **options)
    claim(Path(out), {"model": name, "id": env_id, "dialogues": dialogues, "teacher": teacher} | options)
    model, tokenizer = pretrained_model(name) if name else tiny_model(examples)
    settings = SFTConfig(f"{out}/sft", **SFT | (PRETRAINED_SFT if name else TINY_SFT))
    train(SFTTrainer(model, settings, train_dataset=examples, processing_class=tokenizer))
    yield "SFT", model, tokenizer
    if steps:
        trainer = GRPOTrainer(
            AutoModelForCausalLM.from_pretrained(f"{out}/sft"),
            args=GRPOConfig(f"{out}/grpo", max_steps=steps, **GRPO | (PRETRAINED_GRPO if name else TINY_GRPO)),
            environment_factory=dg.tool_environment(env_id, **options),
            train_dataset=Dataset.from_list(dg.tool_dataset(env_id, 8 * steps, **options)),
            processing_class=tokenizer,
        )
        yield "GRPO", train(trainer), tokenizer


def summary(played):
    success, score = np.mean([(each.outcome.success, each.outcome.score) for each in played], axis=0)
    malformed = sum(each.malformed for each in played) / sum(each.calls for each in played)
    return f"success {success:.1%}, score {score:.2f}, malformed actions {malformed:.1%}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", required=True, help="the folder for checkpoints and models")
    parser.add_argument("--model", help="a name on the Hugging Face hub, or a folder; the default is a tiny new model")
    parser.add_argument("--id", default="TownInfo-Crowd-v2")
    parser.add_argument("--error-rate", type=float, default=0.0)
    parser.add_argument("--teacher", default="handcrafted", help="a name from `dialogue-gym list`, or a run folder")
    parser.add_argument("--dialogues", type=int, default=4000, help="of the teacher, for SFT")
    parser.add_argument("--steps", type=int, default=350, help="of GRPO")
    parser.add_argument("--test-dialogues", type=int, default=100)
    args = parser.parse_args()

    noise = {"error_rate": args.error_rate}
    taught = dg.evaluate(args.teacher, args.id, args.test_dialogues, **noise)
    lines = [f"Teacher: success {taught.success:.1%}, score {taught.score:.2f}"]
    for stage, *trained in learn(args.out, args.model, args.id, args.dialogues, args.steps, args.teacher, **noise):
        lines.append(f"After {stage}: {summary(play(*trained, args.id, args.test_dialogues, **noise))}")
        print(*lines, sep="\n")
