"""A server on this machine that stands in for huggingface.co and for other hosts of weights."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Serves `files` by their names, with the hashes in `claimed` where given.

    The user's cache and the hub's start empty.
    """
    state = SimpleNamespace(files={}, claimed={}, agents=[], downloads=0)

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            state.agents.append(self.headers["user-agent"])
            place, _, name = self.path.rpartition("/")
            content = state.files.get(name, b"")
            self.send_response(200 if content else 404)
            if not content:
                self.send_header("X-Error-Code", "EntryNotFound")
            revision = place.rpartition("/")[2]
            self.send_header("X-Repo-Commit", "a" * 40 if revision == "main" else revision)
            self.send_header("ETag", state.claimed.get(name, hashlib.sha256(content).hexdigest()))
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            state.downloads += 1
            self.wfile.write(self.do_HEAD())

    monkeypatch.setenv("COURTSIDE_CACHE", str(tmp_path / "cache"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        state.address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, state.address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", state.address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield state
        server.shutdown()
