"""The shape of the source. import-linter holds its layers."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

PACKAGE = Path(__file__).parents[1] / "flap"
MODULES = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path
    for path in PACKAGE.rglob("*.py")
}


def imported(path):
    """Imports inside functions count too."""
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from (node.module, *(f"{node.module}.{each.name}" for each in node.names))


def test_no_modules_import_each_other_in_a_circle():
    graph = {name: MODULES.keys() & set(imported(path)) for name, path in MODULES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


def test_no_folder_is_crowded():
    sizes = {path.parent: len(list(path.parent.glob("*.py"))) for path in MODULES.values()}
    assert {folder: size for folder, size in sizes.items() if size > 22} == {}
