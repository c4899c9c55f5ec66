"""A Hugging Face model plays the text environment, untrained. It needs `pip install transformers torch`.

python agents/language_model.py google/flan-t5-small [--id ID] [--dialogues 40] [--show]
"""

import argparse

import gymnasium as gym
import numpy as np
from transformers import AutoConfig, AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

import dialogue_gym  # noqa: F401  registers the ids

REMEMBERED_TURNS = 3

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("model", help="a name on the Hugging Face hub, or a folder")
parser.add_argument("--id", default="DialogueGym/TownInfo-Crowd-v2")
parser.add_argument("--dialogues", type=int, default=40)
parser.add_argument("--max-turns", type=int, help="the default is the domain's")
parser.add_argument("--show", action="store_true", help="print each observation and action")
args = parser.parse_args()

is_seq2seq = AutoConfig.from_pretrained(args.model).is_encoder_decoder
model = (AutoModelForSeq2SeqLM if is_seq2seq else AutoModelForCausalLM).from_pretrained(args.model)
tokenizer = AutoTokenizer.from_pretrained(args.model)


def choose(prompt):
    """The first line of the model's likeliest reply."""
    if tokenizer.chat_template:
        messages = [{"role": "user", "content": prompt}]
        inputs = tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=True, return_tensors="pt"
        )
    else:
        inputs = tokenizer(prompt, return_tensors="pt")
    tokens = model.generate(**inputs, max_new_tokens=40, do_sample=False)[0]
    reply = tokens if is_seq2seq else tokens[inputs["input_ids"].shape[1] :]
    return tokenizer.decode(reply, skip_special_tokens=True).strip().partition("\n")[0]


env = gym.make(args.id, observation="text", actions="text", max_turns=args.max_turns)
outcomes, malformed = [], []
for number in range(args.dialogues):
    observation, info = env.reset(seed=0, options={"evaluation_dialogue": number})  # as `evaluate` numbers them
    history, done = [], False
    while not done:
        history.append(f"{observation}\nThe best action from the list is:")
        action = choose("\n\n".join([info["instructions"], *history[-REMEMBERED_TURNS:]]))
        history[-1] += f" {action}"
        observation, _, done, _, info = env.step(action)
        malformed.append(bool(info["action_error"]))
        if args.show:
            print(history[-1], end="\n\n")
    outcomes.append((info["is_success"], info["score"]))

success, score = np.mean(outcomes, axis=0)
print(
    f"{args.dialogues} dialogues: success {success:.1%}, score {score:.2f}, malformed actions {np.mean(malformed):.1%}"
)
