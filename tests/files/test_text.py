import bz2
import gzip
import lzma
import subprocess
import sys
import zipfile

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flap.errors import InputError
from flap.files.text import decode_text, read_bytes, read_text
from flap.games.reading import write_games

TEXTS = st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff"))
PACKERS = [gzip.compress, bz2.compress, lzma.compress, lambda b: pa.compress(b, "zstd", True)]


@pytest.mark.parametrize("codec", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@given(text=TEXTS)
def test_unicode_is_never_taken_for_another_encoding(codec, text):
    assert decode_text(f"\ufeff{text}".encode(codec), "a") == text
    assert decode_text(f"# coding: cp1252 {text}".encode(), "a") == f"# coding: cp1252 {text}"


def test_windows_1252_is_read_and_pointed_out(caplog):
    assert decode_text("Omár \u2013 5 €\r\n".encode("cp1252"), "a") == "Omár \u2013 5 €\n"
    assert "read as Windows-1252" in caplog.text


@pytest.mark.parametrize("content", [b"a\0b\0", b"\x81\x8d", b"%PDF-1.4"])
def test_what_is_not_text_is_refused(content):
    with pytest.raises(InputError, match=r"^a: .*text"):
        decode_text(content, "a")


@pytest.mark.parametrize("pack", PACKERS)
def test_a_packed_file_is_read_whole_or_refused(tmp_path, pack):
    path, text = tmp_path / "a", "".join(map(str, range(3000)))
    path.write_bytes(pack(text.encode()))
    assert read_text(path) == text
    path.write_bytes(path.read_bytes()[:-5])
    with pytest.raises(InputError, match="not a whole"):
        read_text(path)
    path.write_bytes(pack(bytes(2**21)))
    with pytest.raises(InputError, match="larger than the limit of 1 MiB"):
        read_bytes(path, 2**20)


def test_a_zip_file_stands_for_its_one_file(tmp_path):
    path = tmp_path / "a.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("set/a.csv", "one")
        archive.writestr("__MACOSX/._a.csv", "\0")
    assert read_text(path) == "one"
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("b.csv", "two")
    with pytest.raises(InputError, match="a ZIP file of 2 files"):
        read_text(path)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_a_small_file_needs_little_memory(tmp_path, league):
    write_games(path := tmp_path / "games.json", league["test"])
    path.write_bytes(gzip.compress(path.read_bytes()))
    command = ["bash", "-c", 'ulimit -v 1000000; "$0" -m flap check "$1"', sys.executable, path]
    assert "Claims in 5 texts" in subprocess.check_output(command, text=True)
