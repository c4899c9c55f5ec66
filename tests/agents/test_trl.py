"""TRL's own trainers on a tiny random model. .ci/run installs TRL for these."""

import json
import os
from pathlib import Path

import nbformat
import pytest
import torch
from datasets import Dataset
from nbclient import NotebookClient
from transformers import AutoModelForCausalLM
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer
from trl.chat_template_utils import parse_response, qwen2_5_chat_template

import dialogue_gym as dg
from agents import language_model as lm

ID, OPTIONS = "TownInfo-Crowd-v2", {"error_rate": 0.3}


@pytest.fixture(scope="module")
def rows():
    return dg.tool_demonstrations("handcrafted", ID, 4, matches_read=1, **OPTIONS)


@pytest.fixture
def examples(rows):
    return Dataset.from_list(rows, on_mixed_types="use_json")


def grpo_trainer(model, tokenizer, row, out):
    """On the dialogue of a teacher's row."""
    start = dg.tool_dataset(ID, 1, **OPTIONS)[0] | {name: row[name] for name in ("seed", "evaluation_dialogue")}
    small = {"num_generations": 4, "per_device_train_batch_size": 4, "learning_rate": 1e-3, "max_steps": 1}
    return GRPOTrainer(
        model,
        args=GRPOConfig(out, **lm.GRPO | small),
        environment_factory=dg.tool_environment(ID, **OPTIONS),
        train_dataset=Dataset.from_list([start]),
        processing_class=tokenizer,
    )


def scripted(model, tokenizer, replies):
    """Has the model's `generate` give each row the next of its replies. Gives the prompts of the first row."""
    prompts = []

    def generate(input_ids, attention_mask, **_):
        prompts.append(input_ids[0][attention_mask[0] == 1].tolist())
        written = tokenizer(replies[len(prompts) - 1][: len(input_ids)], padding=True, return_tensors="pt").input_ids
        return torch.cat([input_ids, written], 1)

    model.generate = generate
    return prompts


def weights(model):
    return torch.nn.utils.parameters_to_vector(model.parameters()).detach().clone()


def test_grpo_sees_the_tokens_that_sft_saw_and_prefers_the_teacher_to_silence(rows, examples, tmp_path):
    model, tokenizer = lm.tiny_model(examples)
    untrained, settings = weights(model), SFTConfig(tmp_path / "sft", max_steps=1, **lm.SFT | {"warmup_steps": 0})
    sft = SFTTrainer(model, settings, train_dataset=examples, processing_class=tokenizer)
    assert not torch.equal(untrained, weights(lm.train(sft)))

    number = next(number for number, row in enumerate(rows) if row["success"])
    tokens, labels = (sft.train_dataset[number][name] for name in ("input_ids", "labels"))
    taught = [reply + lm.END for reply in tokenizer.decode([each for each in labels if each >= 0]).split(lm.END)[:-1]]
    assert len(taught) == sum(message["role"] == "assistant" for message in rows[number]["messages"])

    def likelihood():
        return -model(torch.tensor([tokens]), labels=torch.tensor([labels])).loss.item()

    model = AutoModelForCausalLM.from_pretrained(tmp_path / "sft")
    first = [taught[0], *[taught[-1]] * 3]  # three rollouts stop at once
    prompts, before = scripted(model, tokenizer, [first, *([each] for each in taught[1:])]), likelihood()
    grpo = grpo_trainer(model, tokenizer, rows[number], tmp_path / "grpo")
    lm.train(grpo)
    assert prompts[-1] + tokenizer.encode(taught[-1]) == tokens
    teacher, *silent = (each.dialogue for each in grpo.environments)
    assert teacher.outcome.success and teacher.malformed == 0 and teacher.reward > silent[0].reward
    assert likelihood() > before


def test_a_template_with_instructions_and_schemas_gives_both_trainers_one_prompt(rows, examples, tmp_path):
    model, tokenizer = lm.tiny_model(examples)
    tokenizer.chat_template = qwen2_5_chat_template
    render, texts = tokenizer.apply_chat_template, []

    def noting(*given, **named):
        texts.append(render(*given, **named | {"tokenize": False, "return_dict": False}))
        return render(*given, **named)

    tokenizer.apply_chat_template = noting
    grpo = grpo_trainer(model, tokenizer, rows[0], tmp_path)
    scripted(model, tokenizer, [[lm.END] * 4])
    texts.clear()
    grpo.train()
    [prompt] = texts[0]
    taught = render(rows[0]["messages"], tools=json.loads(rows[0]["tools"]), tokenize=False)
    assert '"name": "no_match"' in prompt and taught.startswith(prompt)


def test_playing_in_batches_gives_what_generate_gives_alone(examples, tmp_path):
    model, tokenizer = lm.tiny_model(examples)
    brief = {"max_steps": 30, "max_length": 80}  # enough to call tools
    settings = SFTConfig(tmp_path, **lm.SFT | lm.TINY_SFT | brief)
    SFTTrainer(model, settings, train_dataset=examples, processing_class=tokenizer).train()
    played = lm.play(model, tokenizer, ID, 3, max_turns=4, **OPTIONS)
    assert sum(each.calls - each.malformed for each in played) > 0
    alone = dg.ToolDialogue(ID, max_turns=4, **OPTIONS)
    for number, batched in enumerate(played):
        tokens, heard = [], alone.start(0, number)
        while not alone.done:
            message = {"role": "tool", "content": heard}
            tokens += tokenizer.apply_chat_template([message], add_generation_prompt=True, return_dict=False)
            written = len(tokens)
            tokens = model.generate(torch.tensor([tokens]), max_new_tokens=lm.LONGEST_REPLY)[0].tolist()
            tokens += [tokenizer.eos_token_id] * (tokens[-1] != tokenizer.eos_token_id)
            said = parse_response(tokenizer, tokens[written:], prefix=tokens[:written])
            calls = said.get("tool_calls")
            heard = alone.call(**calls[0]["function"]) if calls else alone.reply(said["content"])
        assert alone.transcript.turns == batched.transcript.turns


def test_a_run_goes_on_only_with_its_own_settings(tmp_path):
    first, again = ([weights(model) for _, model, _ in lm.learn(tmp_path, None, ID, 4, 0)] for _ in range(2))
    assert torch.equal(*first, *again)
    with pytest.raises(SystemExit, match="other settings"):
        next(lm.learn(tmp_path, None, ID, 5, 0))


def test_the_notebook_runs_and_plots(monkeypatch):
    """Its steps are on replies that the model samples itself."""
    monkeypatch.setenv("CI", "true")
    monkeypatch.delenv("MPLBACKEND", raising=False)
    folder = Path(__file__).parents[2] / "notebooks"
    notebook = nbformat.read(folder / "5-language-model.ipynb", 4)
    NotebookClient(notebook, timeout=600).execute(cwd=os.fspath(folder))
    assert any("image/png" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", []))
