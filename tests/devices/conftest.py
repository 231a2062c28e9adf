import pytest

from tests.devices.tasks import save_writer_base
from tests.headlines.conftest import (  # noqa: F401
    harbour_news,
    tiny_bart,
    tiny_mistral,
    tiny_tokenizer,
)


@pytest.fixture(scope="session")
def bases(tiny_base, tiny_bart, tmp_path_factory):  # noqa: F811
    """The folders that `new_task` starts from."""
    folder = tmp_path_factory.mktemp("writer")
    save_writer_base(folder)
    folders = {"text": tiny_base("text"), "cells": tiny_base("cells"), "plan": folder}
    return {name: str(each) for name, each in folders.items()} | {"baseline": tiny_bart.name}
