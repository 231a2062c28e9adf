import io
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import flap
from flap.errors import InputError
from flap.store import datasets
from flap.store.datasets import DataSet, blob_id, fetch


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """The file of a data set `toy`, which a local server offers."""
    path = tmp_path / "site/league/games/abc/toy.tar.bz2"
    path.parent.mkdir(parents=True)
    with tarfile.open(path, "w:bz2") as tar:
        for name in ("./toy/train.json", "../../outside", "toy/other"):
            member = tarfile.TarInfo(name)
            member.size = 2
            tar.addfile(member, io.BytesIO(b"[]"))
    toy = DataSet("league/games", "abc", {path.name: blob_id(path)}, ("toy/train.json",))
    monkeypatch.setitem(datasets.DATA_SETS, "toy", toy)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        monkeypatch.setenv("FLAP_DATA_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield path
        server.shutdown()


def test_blob_ids_are_gits(tmp_path):
    (tmp_path / "file").write_bytes(b"hello\n")
    assert blob_id(tmp_path / "file") == "ce013625030ba8dba906f756967f9e9ca394464a"


def test_it_downloads_once_and_unpacks_only_what_it_names(archive, tmp_path):
    folder = fetch("toy", tmp_path / "a/data")
    assert sorted(path.name for path in folder.iterdir()) == ["toy.tar.bz2", "train.json"]
    assert (folder / "train.json").read_text() == "[]"
    assert not list(tmp_path.rglob("outside"))
    archive.unlink()
    assert fetch("toy", folder) == folder
    (folder / "train.json").write_text("mine")
    with pytest.raises(InputError, match=r"train\.json is another file"):
        fetch("toy", folder)
    assert (folder / "train.json").read_text() == "mine"


def test_another_file_is_refused_and_not_kept(archive, tmp_path):
    archive.write_bytes(archive.read_bytes()[:-1])
    with pytest.raises(InputError, match="sent another file"):
        fetch("toy", tmp_path / "data")
    assert not list((tmp_path / "data").iterdir())


def test_a_huge_reply_is_cut_off(archive, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="larger than the limit"):
        fetch("toy", tmp_path / "data")


def test_without_the_source_it_says_where_to_put_the_file(archive, tmp_path):
    copy = archive.rename(tmp_path / "copy")
    with pytest.raises(InputError, match=r"Put these files in .*data.*\n.*abc/toy\.tar\.bz2"):
        fetch("toy", tmp_path / "data")
    copy.rename(tmp_path / "data/toy.tar.bz2")
    assert (fetch("toy", tmp_path / "data") / "train.json").exists()


def test_a_papers_job_fetches_on_first_use_and_a_dry_run_does_not(archive, tmp_path, monkeypatch):
    monkeypatch.setitem(datasets.DATA_SETS, "rotowire", datasets.DATA_SETS["toy"])
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    assert flap.plan("rotowire", storage=tmp_path / "runs").missing is None
    assert not (tmp_path / "cache").exists()
    with pytest.raises(InputError, match=r"cache/flap/data/rotowire.*valid"):
        flap.run("rotowire", storage=tmp_path / "runs", quiet=True)
    assert (tmp_path / "cache/flap/data/rotowire/train.json").exists()
