"""Pack what a release stores, for `test_storage.py`. Run it in an empty folder with a neutral
name, such as /data/flap, since an adapter holds its base model's absolute path:

    PYTHONPATH=RELEASE python make_storage.py COMMIT.tar.xz
"""

import csv
import random
import sys
import tarfile
from pathlib import Path

import flap

ONE_CORE = "resources: {workers: 1, threads: 1}\n"
SELECTOR = f"""{ONE_CORE}task: summaries
data: {{path: games}}
selector: {{kind: record, rounds: 8, depth: 3, threshold: null}}
"""
HEADLINES = f"{ONE_CORE}task: headlines\ndata: {{path: news.csv}}\n"
FILES = {
    "selector.yaml": f"{SELECTOR}until: selector\n",
    "summaries.yaml": f"""{SELECTOR}target: cells
model: {{pretrained: null, width: 16, heads: 2, decoder_layers: 1, vocabulary: 400}}
pretrain: {{epochs: 0}}
train:
  epochs: 4
  batch_tokens: 2048
  learning_rate: 0.01
  validate_every: 4
  validation: {{min_length: 0, max_length: 20}}
decode: {{beams: 2, min_length: 60, max_length: 120, phrasebook: true}}
""",
    "ranker.yaml": f"""{HEADLINES}subtask: fill
systems: [ranker]
ranker: {{rounds: 10, depth: 1, learning_rate: 0.3, min_child_weight: 1}}
""",
    "sweep.yaml": "job: ranker.yaml\nmetric: accuracy\nsearch: {ranker.depth: {grid: [1, 4]}}\n",
    "sft.yaml": f"""{HEADLINES}systems: [sft]
splits: [test]
model: {{name: mistral, max_length: 128}}
lora: {{rank: 8, alpha: 16}}
sft: {{epochs: 6, micro_batch_size: 8, learning_rate: 0.01}}
generation: {{max_new_tokens: 12}}
""",
}
LEFT_OUT = {"ray.log", "tensorboard", "turn"}


def write_games():
    Path("games").mkdir(exist_ok=True)
    for split, games in flap.simulate({"train": 12, "valid": 2, "test": 3}, seed=1).items():
        flap.write_games(f"games/{split}.json", games)


def write_news():
    rng, rows = random.Random(0), [["Text", "Headline", "Calculation"]]
    for _ in range(100):
        boats, nets, price = rng.sample(range(21, 90), 3)
        sentences = [f"It sold {boats} boats.", f"{nets} nets tore.", f"Oars cost ${price},000."]
        rng.shuffle(sentences)
        choices = [
            (f"Harbour Sells {boats} Boats", f"Copy({boats})"),
            (f"{nets} Nets Tear", f"Copy({nets})"),
            (f"Oars Cost ${price}K", f"Paraphrase({price},000, K)"),
        ]
        rows.append([" ".join(sentences), *rng.choice(choices)])
    with Path("news.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)


def write_random_mistral():
    import torch
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors, trainers
    from transformers import MistralConfig, MistralForCausalLM, PreTrainedTokenizerFast

    core = Tokenizer(models.BPE(unk_token="<unk>"))
    core.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
    core.decoder = decoders.Metaspace(prepend_scheme="first")
    texts = [f"{row.text} {row.headline}" for row in flap.read_articles(Path("news.csv"))]
    trainer = trainers.BpeTrainer(vocab_size=200, special_tokens=["<unk>", "<s>", "</s>"])
    core.train_from_iterator(texts, trainer)
    core.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    PreTrainedTokenizerFast(
        tokenizer_object=core, unk_token="<unk>", bos_token="<s>", eos_token="</s>"
    ).save_pretrained("mistral")
    config = MistralConfig(
        vocab_size=core.get_vocab_size(),
        hidden_size=32,
        intermediate_size=64,
        num_hidden_layers=1,
        num_attention_heads=2,
        num_key_value_heads=2,
        max_position_embeddings=128,
        initializer_range=0.2,
    )
    torch.manual_seed(0)
    MistralForCausalLM(config).save_pretrained("mistral")


def without_logs_or_owner(member):
    if Path(member.name).name in LEFT_OUT:
        return None
    member.uid = member.gid = member.mtime = 0
    member.uname = member.gname = ""
    return member


def main(archive):
    for name, text in FILES.items():
        Path(name).write_text(text)
    write_games()
    write_news()
    if not Path("mistral").exists():
        write_random_mistral()
    flap.sweep("sweep.yaml")
    for job in "ranker", "summaries", "selector", "sft":
        flap.run(f"{job}.yaml")
    with tarfile.open(archive, "w:xz") as packed:
        for name in *FILES, "games", "news.csv", "mistral", "runs":
            packed.add(name, filter=without_logs_or_owner)


if __name__ == "__main__":
    main(sys.argv[1])
