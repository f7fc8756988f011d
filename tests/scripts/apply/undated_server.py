"""Serves the file `body` on loopback with no usable date, and prints its port. /counter differs at each request."""
import http.server
import itertools
from pathlib import Path

COUNTER = itertools.count()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self) -> None:
        now = self.date_time_string()
        self.send_response_only(200)
        self.send_header('Date', now)
        if self.path == '/dated-now':
            self.send_header('Last-Modified', now)
        self.end_headers()

    def do_GET(self) -> None:
        self.do_HEAD()
        self.wfile.write(str(next(COUNTER)).encode() if self.path == '/counter' else Path('body').read_bytes())


server = http.server.HTTPServer(('127.0.0.1', 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
