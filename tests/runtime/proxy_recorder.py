"""`proxy_recorder.py FILE COMMAND...` runs a command, and notes what it asks of an HTTP proxy."""

import os
import socketserver
import subprocess
import sys
import threading
from pathlib import Path


class Recorder(socketserver.StreamRequestHandler):
    def handle(self):
        with Path(sys.argv[1]).open("ab") as file:
            file.write(self.rfile.readline() or b"a connection\n")


if __name__ == "__main__":
    Path(sys.argv[1]).touch()
    server = socketserver.TCPServer(("127.0.0.1", 0), Recorder)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    plain = {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}
    names = ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY")
    proxies = dict.fromkeys(names, f"http://127.0.0.1:{server.server_address[1]}")
    sys.exit(subprocess.call(sys.argv[2:], env=plain | proxies))
