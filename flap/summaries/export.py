"""What an export's card says of a model of games."""

from pathlib import Path

from flap.summaries.marked.writing import FOLDER

_NETWORKS = ("generator", "writer")


def usage(model: Path) -> list[str]:
    if not any((model / "selector").glob("*-0.*")):  # A selector of games numbers its files.
        return []
    commands = ["flap select FOLDER games.json"]
    commands += ["flap plan FOLDER games.json"] * (model / "planner").is_dir()
    networks = [name for name in _NETWORKS if (model / name / "config.json").is_file()]
    writes = bool(networks) or (model / FOLDER).is_dir()
    commands += ["flap summarize FOLDER games.json"] * writes
    purpose = "writes a summary of" if writes else "selects the cells worth telling in"
    return [
        f"It {purpose} a basketball box score.",
        "```sh\n" + "\n".join(commands) + "\n```",
        *(
            f"transformers loads the BART in `model/{name}`, but it needs flap to encode its input."
            for name in networks
        ),
    ]
