"""A stand-in for a webhook, on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"]))
        if not self.server.answers:
            self.server.taken.append(body)
        status, reply = self.server.answers.pop(0) if self.server.answers else (200, {"code": 0})
        self.send_response(status, "No hidden-path")
        self.send_header("Location", "/login")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def do_GET(self):
        self.send_response(200)
        self.end_headers()


@contextmanager
def receiver(*answers):
    """It gives these pairs of a status and a reply first. The bodies that come after them are `taken`."""
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.answers, server.taken, server.requests = list(answers), [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
