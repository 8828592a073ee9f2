"""A server's trouble is told, and is not taken for a file that it lacks."""
import ctypes.util
import http.server
import os
import socket
import threading
import unittest

from builds import BuildCase, unnamed, whole
from harness import needs_x86_64, stacks, tconv
from recordings import Recording

IDENTITY = "0123456789abcdef"


@needs_x86_64
@unittest.skipUnless(ctypes.util.find_library("debuginfod"), "needs libdebuginfod")
class DebuginfodErrors(BuildCase):
    def setUp(self):
        super().setUp()
        self.program = self.build("app", identity="0x" + IDENTITY)
        self.options = {"env": {**os.environ, "no_proxy": "127.0.0.1", "DEBUGINFOD_TIMEOUT": "1",
                                "DEBUGINFOD_RETRY_LIMIT": "0", "DEBUGINFOD_CACHE_PATH": self.folder / "cache"}}

    def capture(self, *identities):
        recording = Recording(host="board")
        for identity in identities:
            recording.list_build_id(f"/{identity}/app", identity)
        for identity in identities:
            recording.load(self.program, f"/{identity}/app")
            self.sample(recording, self.program)
        return recording.save(self.folder / "perf.data")

    def serve(self, status):
        program = self.program.read_bytes()

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                self.server.requests += 1
                code = 404 if self.server.status == 200 and f"/{IDENTITY}/" not in self.path else self.server.status
                self.send_response(code)
                self.end_headers()
                self.wfile.write(program if code == 200 else b"")

            def log_message(self, *_):
                pass

        server = self.enterContext(http.server.HTTPServer(("127.0.0.1", 0), Handler))
        server.status, server.requests = status, 0
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.shutdown)
        return server, ["--debuginfod", f"http://127.0.0.1:{server.server_port}"]

    def test_an_error_is_named_and_not_remembered(self):
        server, option = self.serve(503)
        capture = self.capture(IDENTITY)
        self.assertIn("HTTP status 503", tconv(capture, *option, "-o", "-", **self.options).stderr)
        server.status = 200
        self.assertEqual(stacks(capture, *option, "--strict", **self.options), {whole(): 1})

    def test_a_miss_is_remembered_and_is_no_error(self):
        server, option = self.serve(404)
        capture = self.capture(IDENTITY)
        self.assertNotIn("warning", tconv(capture, *option, "-o", "-", **self.options).stderr)
        server.requests = 0
        self.assertEqual(stacks(capture, *option, **self.options), {unnamed(): 1})
        self.assertEqual(server.requests, 0)

    def test_a_stalled_server_is_asked_once_and_the_next_still_serves(self):
        silent = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        options = ["--debuginfod", f"http://127.0.0.1:{silent.getsockname()[1]}", *self.serve(200)[1], "-j", "1"]
        result = tconv(self.capture("11" * 20, "22" * 20, IDENTITY), *options, "-o", "-", **self.options)
        self.assertIn(";".join(whole()), result.stdout.decode())
        self.assertIn("did not answer in time", result.stderr)
        silent.setblocking(False)
        silent.accept()[0].close()
        self.assertRaises(BlockingIOError, silent.accept)
