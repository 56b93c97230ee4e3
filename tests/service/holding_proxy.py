"""A proxy in front of the site that can hold a purchase, so that a test can strike at that moment."""

import http.client
import queue
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Hold:
    after_site: bool  # the site has the order, and its answer is held; else the request is
    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)
    over: threading.Event = field(default_factory=threading.Event)

    def pause(self):
        self.reached.set()
        self.released.wait(120)


class HoldingProxy(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, site_port):
        super().__init__(("127.0.0.1", 0), _Relay)
        self.site_port, self.holds = site_port, queue.SimpleQueue()
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def hold_next_purchase(self, after_site):
        self.holds.put(hold := Hold(after_site))
        return hold

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relay(BaseHTTPRequestHandler):
    def do_GET(self):
        self._relay(None)

    do_HEAD = do_GET

    def do_POST(self):
        hold = None
        with suppress(queue.Empty):
            hold = self.server.holds.get_nowait() if "checkout" in self.path else None
        self._relay(hold)
        if hold:
            hold.over.set()

    def _relay(self, hold):
        """If the site is down, the connection drops, as it would without the proxy."""
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        site = http.client.HTTPConnection("127.0.0.1", self.server.site_port, timeout=60)
        with suppress(OSError, http.client.HTTPException):
            if hold and not hold.after_site:
                hold.pause()
            site.request(self.command, self.path, body, {**self.headers, "Connection": "close"})
            answer = site.getresponse()
            content = answer.read()
            if hold and hold.after_site:
                hold.pause()
            self.send_response_only(answer.status)
            for name, value in answer.getheaders():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)
        site.close()

    def log_message(self, *_):
        pass
