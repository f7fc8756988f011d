"""A member of a toy quorum. On port 7000 it answers `status`, and over HTTP on 7001, as ready only once it can reach
every peer. Its first answer is always that it is alone."""

import http.server
import socket
import socketserver
import sys
import threading


def has_quorum() -> bool:
    try:
        for peer in sys.argv[1:]:
            socket.create_connection((peer, 7000), timeout=5).close()
    except OSError:
        return False
    return True


class Status(socketserver.BaseRequestHandler):
    asked = False

    def handle(self) -> None:
        if self.request.recv(100) == b'status':
            self.request.sendall(b'Mode: member\n' if Status.asked and has_quorum() else b'Mode: alone\n')
            Status.asked = True
            self.request.recv(1)


class Health(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200 if self.path == '/health' and has_quorum() else 503)
        self.end_headers()
        self.wfile.write(b'healthy')


socketserver.ThreadingTCPServer.allow_reuse_address = True
threading.Thread(target=socketserver.ThreadingTCPServer(('', 7000), Status).serve_forever).start()
socketserver.ThreadingTCPServer(('', 7001), Health).serve_forever()
