"""flap's training and decoding on one GPU, in under 8 minutes: `python benchmarks/gpu.py`.

It needs only torch, transformers and peft, and neither Ray nor a download. It prints one JSON line
a measurement, and one for each thing that it skipped. It exits with 1 if a part failed or ran out
of time, or if the model didn't learn to read. `--tiny` checks the same code on a CPU.
"""

import argparse
import os
import sys
import tempfile
import time
import traceback
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

STARTED = time.monotonic()
sys.path.insert(1, str(Path(__file__).resolve().parents[1]))  # flap need not be installed.
os.environ |= {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_PROGRESS_BARS": "1"}
os.environ |= {"TOKENIZERS_PARALLELISM": "false"}

# Each part's module and function, and its share of the time.
PARTS = {
    "reading": ("gpu_bart", "reading", 4),
    "bart": ("gpu_bart", "speed", 4),
    "lora": ("gpu_lora", "lora", 6),
    "qlora": ("gpu_lora", "qlora", 4),
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--tiny", action="store_true", help="tiny models on the CPU, whose speeds mean nothing")
    add("--only", nargs="+", choices=PARTS, default=list(PARTS), help="the parts to run")
    add("--seconds", type=float, default=450, help="the limit for the whole command")
    add("--peak-tflops", type=float, help="the GPU's peak. Default: by its name, or else measured")
    arguments = parser.parse_args()
    # One device, whatever the machine has.
    first = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]
    os.environ["CUDA_VISIBLE_DEVICES"] = "" if arguments.tiny else first
    import torch

    if not arguments.tiny and not torch.cuda.is_available():
        parser.error(f"torch {torch.__version__} finds no GPU. --tiny runs on the CPU.")
    return arguments


def run_part(name: str, folder: Path, tiny: bool, peak_tflops: float | None, until: float) -> None:
    """In a process of its own, so that its memory is its own and it can be stopped."""
    from gpu_figures import Bench, keep_standard_output, say

    keep_standard_output()
    module, function, _ = PARTS[name]
    try:
        getattr(import_module(module), function)(Bench(name, folder, tiny, peak_tflops, until))
    except Exception as error:  # The other parts may still work.
        traceback.print_exc()
        say(part=name, failed=f"{type(error).__name__}: {error}"[:400])
        sys.exit(1)


def main() -> None:
    arguments = parse_arguments()
    from gpu_figures import describe_machine, say

    say(**describe_machine(arguments.tiny))
    waiting = [name for name in PARTS if name in arguments.only]
    if arguments.tiny:  # CUDA doesn't survive a fork, but on a CPU it saves the imports.
        for name in waiting:
            import_module(PARTS[name][0])
    context, failed = get_context("fork" if arguments.tiny else "spawn"), []
    with tempfile.TemporaryDirectory(prefix="flap-benchmark-") as folder:
        for number, name in enumerate(waiting):
            left = STARTED + arguments.seconds - time.monotonic()
            own = left * PARTS[name][2] / sum(PARTS[each][2] for each in waiting[number:])
            given = name, Path(folder), arguments.tiny, arguments.peak_tflops
            process = context.Process(target=run_part, args=(*given, time.monotonic() + own))
            process.start()
            process.join(max(0, min(left, 1.5 * own)))  # It may borrow from the later parts.
            if process.is_alive():
                process.kill()
                process.join()
                say(part=name, failed="it ran out of time. Raise --seconds, or use --only.")
            elif process.exitcode and process.exitcode < 0:
                say(part=name, failed=f"its process was ended by signal {-process.exitcode}")
            if process.exitcode:
                failed.append(name)
    say(seconds=round(time.monotonic() - STARTED), failed_parts=failed)
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
