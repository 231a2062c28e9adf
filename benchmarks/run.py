"""flap beside what a user would otherwise run: `python benchmarks/run.py NAME`.

It prints one JSON line, and exits with 1 if the sides' results disagree. docs/results.md has
the method.
"""

import argparse
import importlib
import json
import os
import sys
import tempfile
from pathlib import Path

import psutil
from harness import Options
from shapes import BARTS, LANGUAGE_MODELS

SIZES = {
    "decode": (4, "games"),
    "finetune": (12, "games"),
    "pretrain": (6, "tables"),
    "qlora": (16, "articles"),
    "adapter": (32, "articles"),
    "selector": (598, "games"),
    "overhead": (60, "steps"),
}


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    sizes = ", ".join(f"{name} {size} {unit}" for name, (size, unit) in SIZES.items())
    add = parser.add_argument
    add("name", choices=SIZES)
    add("--size", type=positive, help=f"the work of one round. Default: {sizes}")
    add("--rounds", type=positive, default=2, help="turns of each side")
    add("--threads", type=positive, default=psutil.cpu_count(logical=False) or 1)
    add("--device", choices=("cpu", "cuda"), default="cpu")
    add("--shape", choices=sorted({*BARTS, *LANGUAGE_MODELS}), help="random weights, no download")
    add("--peak-tflops", type=float, help="the device's peak, to give the share of it reached")
    arguments = parser.parse_args()
    others = {"qlora": LANGUAGE_MODELS, "adapter": LANGUAGE_MODELS, "selector": {}}
    shapes = others.get(arguments.name, BARTS)
    if arguments.shape and arguments.shape not in shapes:
        parser.error(f"the shapes of {arguments.name} are: {', '.join(shapes) or 'none'}")
    if arguments.name == "overhead" and (arguments.size or 3) < 3:
        parser.error("overhead needs at least 3 steps")
    if arguments.device == "cuda":
        import torch

        if arguments.name == "selector":
            parser.error("the selector trains on CPUs")
        if not torch.cuda.is_available():
            parser.error("torch finds no CUDA device")
    return arguments


def main() -> None:
    arguments = vars(parse_arguments())
    name = arguments.pop("name")
    arguments["size"] = arguments["size"] or SIZES[name][0]
    # One device for each side, whatever the machine has.
    gpus = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")
    os.environ["CUDA_VISIBLE_DEVICES"] = gpus[0] if arguments["device"] == "cuda" else ""
    os.environ["OMP_NUM_THREADS"] = str(arguments["threads"])
    # Libraries print, and standard output is for the result.
    result = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    with tempfile.TemporaryDirectory(prefix="flap-benchmark-") as folder:
        figures = importlib.import_module(name).measure(Options(Path(folder), **arguments))
    data = "FLAP_TEST_DATA" if os.environ.get("FLAP_TEST_DATA") else "simulated"
    print(json.dumps({"name": name, **figures, **arguments, "data": data}), file=result, flush=True)
    sys.exit(not figures["agree"])


if __name__ == "__main__":
    main()
