"""`flap` as the manual's tests run it: downloads are local copies, and jobs are tiny."""

import os
import shutil
import sys
from pathlib import Path

from flap.cli.main import main

TINY_MODEL = "model={{name: {}, max_length: 256}}".format(os.environ["TINY_MODEL"])
PLAN = [
    "model.pretrained=bart",
    "selector={rounds: 5, min_child_weight: 1}",
    "plan.planner.rounds=3",
    "train.validation.max_length=20",
    "decode={beams: 1, max_length: 20, plan: {check: false}}",
]
SHRINK = {
    "rotowire-plan": PLAN,
    "numhg-ranker": ["ranker.rounds=3"],
    "numhg-headline-cpu": [TINY_MODEL, "data.limit={train: 4, mine: 4, valid: 2, test: 2}"],
    "selector": ["trials=1"],
}
if os.environ.get("SMALL_TUTORIAL"):
    SHRINK["recaps.yaml"] = [
        "selector={rounds: 10, min_child_weight: 1}",
        "model={width: 32, heads: 2, decoder_layers: 1}",
        "train={learning_rate: 0.01, warmup_steps: 2, validation: {max_length: 80}}",
        "decode.max_length=80",
    ]
    SHRINK["tables-cpu"] = [
        "selector.rounds=5",
        "model={pretrained: null, width: 32, heads: 2, encoder_layers: 1, decoder_layers: 1}",
        "train={learning_rate: 0.01, max_steps: 4, freeze_embeddings: false}",
        "decode={beams: 2, max_length: 12}",
    ]

match sys.argv[1:]:
    case ["data", "fetch", name, folder]:
        shutil.copytree(Path(os.environ["STAND_INS"], name), folder)
        sys.exit()
    case ["data", "simulate", *_] if os.environ.get("SMALL_TUTORIAL"):
        sys.argv += ["--train=24", "--valid=3", "--test=3"]
    case ["run" | "sweep", name, *_]:
        sys.argv += SHRINK.get(name, [])
main()
