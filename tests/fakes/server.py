"""The loopback HTTP server under every fake service."""

import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Raw:
    """A canned HTTP response. A body that is not a string is sent as JSON."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


class LoopbackServer:
    """Serves `handle` inside a `with` block, and records each POST's body, path and headers."""

    def __init__(self):
        self.requests = []
        self.paths = []
        self.headers = []

    def handle(self, method, path, body):
        raise NotImplementedError

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.fake.requests.append(body)
        self.server.fake.paths.append(self.path)
        self.server.fake.headers.append(self.headers)
        self._send(self.server.fake.handle("POST", self.path, body))

    def do_GET(self):
        self._send(self.server.fake.handle("GET", self.path, None))

    def do_HEAD(self):
        self._send(Raw(200))

    def _send(self, response):
        is_text = isinstance(response.body, str)
        content = (response.body if is_text else json.dumps(response.body)).encode()
        headers = {
            "content-type": "text/html" if is_text else "application/json",
            "content-length": str(len(content)),
        }
        with contextlib.suppress(ConnectionError):  # The client may have given up.
            self.send_response(response.status)
            for name, value in (headers | response.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass
