"""A real MinIO on loopback, behind a relay that lists the requests and can play an outage."""

import os
import re
import shutil
import socket
import socketserver
import subprocess
import threading
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection

import pytest
from support import free_port, wait_until

KEYS = {"AWS_ACCESS_KEY_ID": "made-up-user", "AWS_SECRET_ACCESS_KEY": "made-up-secret"}


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self.requests, self.is_down = port, [], False
        self.environment = KEYS | {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.server_address[1]}",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "no_proxy": "127.0.0.1",
        }

    def finish_request(self, client, _):
        with socket.create_connection(("127.0.0.1", self.port)) as server:
            threading.Thread(target=self._pass_on, args=(server, client), daemon=True).start()
            self._pass_on(client, server)

    def _pass_on(self, source, target):
        with suppress(OSError):
            target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while (block := source.recv(1 << 16)) and not self.is_down:
                if request := re.match(rb"([A-Z]+ \S+) HTTP/1", block):
                    self.requests.append(request[1].decode())
                target.sendall(block)
            target.shutdown(socket.SHUT_RDWR)


@contextmanager
def minio(folder):
    if not shutil.which("minio"):
        pytest.skip("minio is not installed: see .ci/run")
    port = free_port()
    keys = {"MINIO_ROOT_USER": KEYS["AWS_ACCESS_KEY_ID"], "MINIO_ROOT_PASSWORD": KEYS["AWS_SECRET_ACCESS_KEY"]}
    # It would else look for a newer release of itself.
    environment = os.environ | keys | {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
    command = ["minio", "server", folder / "data", "--address", f"127.0.0.1:{port}", "--certs-dir", folder / "certs"]

    def is_ready():
        with suppress(OSError), closing(HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", "/minio/health/cluster")
            return connection.getresponse().status == 200

    with subprocess.Popen([*command, "--quiet"], env=environment, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until(is_ready, 30)
            with Relay(port) as relay:
                threading.Thread(target=relay.serve_forever, daemon=True).start()
                yield relay
                relay.shutdown()
        finally:
            server.kill()
