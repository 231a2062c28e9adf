"""As much of the Hugging Face Hub's API as an upload needs, on loopback."""

import base64
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "hf_for_tests"


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0].strip("/").split("/")
        if path[0] == "blobs" or self.headers.get("Authorization") == f"Bearer {TOKEN}":
            status, answer = self.answer(path, body)
        else:
            status, answer = 401, {"error": "Invalid credentials"}
        content = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_PUT = do_GET  # noqa: N815

    def answer(self, path, body):
        hub = self.server
        match path:
            case ["api", "repos", "create"]:
                asked = json.loads(body)
                name = f"{asked['organization'] or 'me'}/{asked['name']}"
                status = 409 if name in hub.repos else 200
                hub.repos.setdefault(
                    name, {"private": asked["visibility"] == "private", "files": {}}
                )
                return status, {"url": f"{hub.url}/{name}"}
            case ["api", "validate-yaml"]:
                return 200, {}
            case ["api", "models", owner, name, *rest]:
                return 200, self.of_repository(f"{owner}/{name}", rest[:1], body)
            case [_, _, "info", "lfs", "objects", "batch"]:
                objects = [
                    each | {"actions": {"upload": {"href": f"{hub.url}/blobs/{each['oid']}"}}}
                    for each in json.loads(body)["objects"]
                ]
                return 200, {"objects": objects}
            case ["blobs", digest]:
                hub.blobs[digest] = body
                return 200, {}
        return 404, {"error": "Not found"}

    def of_repository(self, name, action, body):
        hub, repo = self.server, self.server.repos[name]
        files = repo["files"]
        if action == ["tree"]:
            return [{"type": "file", "path": path, "size": 1, "oid": "0"} for path in files]
        if action == ["preupload"]:
            paths = [each["path"] for each in json.loads(body)["files"]]
            modes = {p: "lfs" if p.endswith(".safetensors") else "regular" for p in paths}
            return {
                "files": [{"path": p, "uploadMode": modes[p], "shouldIgnore": False} for p in paths]
            }
        if action == ["commit"]:
            for kind, value in (json.loads(line).values() for line in body.splitlines()):
                if kind == "file":
                    files[value["path"]] = base64.b64decode(value["content"])
                elif kind == "lfsFile":
                    files[value["path"]] = hub.blobs[value["oid"]]
                elif kind == "deletedFile":
                    del files[value["path"]]
            return {"commitUrl": f"{hub.url}/{name}/commit/{'0' * 40}", "commitOid": "0" * 40}
        return {
            "id": name,
            "private": repo["private"],
            "siblings": [{"rfilename": p} for p in files],
        }


@contextmanager
def hub_server():
    """It has a `url`, and `repos`, each with `private` and `files`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url, server.repos, server.blobs = f"http://127.0.0.1:{server.server_port}", {}, {}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
