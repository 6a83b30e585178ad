"""What the stand-in servers share."""

from http.server import BaseHTTPRequestHandler


class QuietHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        """Silent."""

    def handle(self):
        # A client may be killed, or give up, before the end of a reply.
        try:
            super().handle()
        except ConnectionError:
            self.close_connection = True
