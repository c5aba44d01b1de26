import functools
import gzip
import hashlib
import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml

from lexbridge.errors import LexbridgeError
from lexbridge.experiments.demo import FILES, write_corpus
from lexbridge.experiments.download import DataFiles, download
from lexbridge.settings import workflow_root
from lexbridge.settings.config import Download
from project import Project

PACKED = gzip.compress(b"hello\n", mtime=0)


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/busy":
            self.send_error(503)
        elif self.path == "/cut":
            self.send_response(200)
            self.send_header("Content-Length", "100")
            self.end_headers()
            self.wfile.write(b"only this")
        elif self.path == "/encoded":
            self.send_response(200)
            self.send_header("Content-Encoding", "gzip")
            self.send_header("Content-Length", str(len(PACKED)))
            self.end_headers()
            self.wfile.write(PACKED)
        else:
            super().do_GET()


@pytest.fixture
def url(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    served = tmp_path / "served"
    write_corpus(served, 100)
    (served / "hello").write_bytes(b"hello\n")
    (served / "page").write_bytes(b"\n<!DOCTYPE html><html>Sign in</html>")
    handler = functools.partial(Handler, directory=served)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    "checksum",
    [
        None,
        "git:ce013625030ba8dba906f756967f9e9ca394464a",
        "sha256:" + hashlib.sha256(b"hello\n").hexdigest(),
    ],
)
def test_a_later_url_stands_in_for_a_dead_one(url, tmp_path, checksum):
    download([f"{url}/gone", f"{url}/hello"], tmp_path / "out/file", "home", checksum)
    assert (tmp_path / "out/file").read_bytes() == b"hello\n"


@pytest.mark.parametrize(
    ("name", "checksum", "cause"),
    [
        ("busy", None, "HTTP 503"),
        ("cut", None, "the connection"),
        ("page", None, "web page"),
        ("hello", "git:" + "0" * 40, "checksum"),
    ],
)
def test_a_failure_names_file_url_and_place_and_leaves_nothing(
    url, tmp_path, name, checksum, cause
):
    with pytest.raises(LexbridgeError, match=rf"file from {url}/{name} .*{cause}.*\n.*data/file"):
        download([f"{url}/{name}"], tmp_path / "out/file", "data/file", checksum)
    assert not list((tmp_path / "out").iterdir())


@pytest.mark.parametrize(
    ("name", "content"), [("a.tar.gz", PACKED), ("a.tgz", PACKED), ("a.txt", b"hello\n")]
)
def test_a_content_encoding_is_undone_unless_the_file_is_gzip(url, tmp_path, name, content):
    checksum = "sha256:" + hashlib.sha256(content).hexdigest()
    download([f"{url}/encoded"], tmp_path / name, "home", checksum)
    assert (tmp_path / name).read_bytes() == content


def test_a_failure_gives_the_advice_for_that_file(url, tmp_path):
    with pytest.raises(LexbridgeError, match=r"put it at data/file\. Or use the overlay\.$"):
        download([f"{url}/gone"], tmp_path / "file", "data/file", note="Or use the overlay.")


def test_a_read_only_data_folder_is_left_alone(tmp_path):
    data, spare = tmp_path / "data", tmp_path / "spare"
    data.mkdir()
    (data / "here").touch()
    data.chmod(0o555)
    resources = DataFiles(data, spare, dict.fromkeys(["here", "a/new"], Download(urls="http://x")))
    assert resources.path("here") == str(data / "here")
    assert resources.missing == {str(spare / "a/new"): ("a/new", "")}


@pytest.mark.slow
def test_the_download_rule_fetches_what_is_missing_and_does_nothing_else(url, tmp_path):
    project = Project(tmp_path)
    downloads = {name: {"urls": [f"{url}/{name}"], "checksum": None} for name in FILES}
    for name in [name for name in FILES if name.startswith("muse/")]:
        del downloads[name]
    downloads["muse/"] = {"urls": [f"{url}/muse/"]}
    demo = yaml.safe_load((workflow_root() / "configs/demo.yaml").read_bytes())
    inputs = ("dictionaries", "genres", "terms", "gold_alignments", "translation")
    like_demo = {key: demo[key] for key in inputs}
    like_demo["targets"] = [*demo["targets"], "genres.csv", "terms.csv"]
    overlay = json.dumps({"downloads": downloads} | like_demo)
    own = project.data / FILES[0]
    own.parent.mkdir(parents=True)
    own.write_text("the user's own")
    project.run("download", "--forceall", overlay=overlay)
    assert own.read_text() == "the user's own"
    for name in FILES[1:]:
        assert (project.data / name).read_bytes() == (tmp_path / "served" / name).read_bytes()
    assert [path.name for path in project.results.iterdir()] == ["logs"]
    assert not project.planned("download", overlay=overlay)
