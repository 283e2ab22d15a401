"""A server with one fault, for the runner's tests: stub_server.py PORT [FAULT]."""

import os
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = int(sys.argv[1])
FAULT = sys.argv[2] if len(sys.argv) > 2 else ""
served = 0


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    wbufsize = -1

    def do_GET(self):
        global served
        served += 1
        status = 200
        if FAULT in ("gossips", "logs"):
            print(self.path, self.headers, os.environ.get("TOKEN"), flush=True)
        if FAULT in ("crashes", "gossips") and served > 1:
            os.write(2, b"out of cheese \xff\x1b[0m\n")
            os._exit(3)
        if FAULT == "hangs" and served > 1:
            time.sleep(60)
        if (FAULT == "errs" and served > 1) or (FAULT == "warms-up" and served <= 3):
            status = 503
        else:
            time.sleep(int(FAULT[:-2]) / 1000 if FAULT.endswith("ms") else 0.002)
        body = b"other" if FAULT == "differs" else b"ok"
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


threading.Timer(120, os._exit, [0]).start()
server = ThreadingHTTPServer(("127.0.0.1", PORT), Handler)
print("started as", os.getpid(), "on CPUs", sorted(os.sched_getaffinity(0)), flush=True)
server.serve_forever()
