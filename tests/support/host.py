"""A plain static host for the built site, which can be told to misbehave."""

import threading
from fnmatch import fnmatch
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote, urlsplit

# No test is kinder to the site than this: an awkward sub-path, and no MIME type for anything but pages, scripts
# and pictures.
PREFIX = "/~prof/rl course/"
TYPES = {"html": "text/html", "js": "text/javascript", "svg": "image/svg+xml"}


class Host:
    def __init__(self, folder):
        self.folder = folder
        self.pages = {}  # extra pages, by name
        self.faults = {}  # a pattern of file names → "missing", "forbidden", "sign-in", "cut", "stalled" or "held"
        self.redirects = {}  # a pattern of file names → an address
        self.policies = {}  # a page's name → its Content-Security-Policy
        self.requests = []
        self.released = threading.Event()
        host = self

        class Handler(SimpleHTTPRequestHandler):
            def do_GET(self):
                host._answer(self)

            def do_HEAD(self):  # a page asks this way whether the host is in reach
                self.send_response(200)
                self.end_headers()

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.handle_error = lambda *_: None  # browsers hang up on what they no longer want
        threading.Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()

    def url(self, path="", name="127.0.0.1"):
        return f"http://{name}:{self.server.server_port}{quote(PREFIX)}{path}"

    def count(self, pattern):
        return sum(fnmatch(name, pattern) for name in self.requests)

    def mend(self):
        self.faults.clear()
        self.released.set()

    def close(self):
        self.mend()
        self.server.shutdown()
        self.server.server_close()

    def _answer(self, request):
        name = unquote(urlsplit(request.path).path).removeprefix(PREFIX) or "index.html"
        self.requests.append(name)
        fault = next((fault for pattern, fault in self.faults.items() if fnmatch(name, pattern)), None)
        path = self.folder / name
        if moved := next((to for pattern, to in self.redirects.items() if fnmatch(name, pattern)), None):
            request.send_response(302)
            request.send_header("Location", moved)
            return request.end_headers()
        if fault == "forbidden":
            return request.send_error(403)
        if fault == "sign-in":  # which comes in place of the file, as though all were well
            request.send_response(200)
            request.send_header("Content-Type", "text/html")
            request.end_headers()
            return request.wfile.write(b"<title>Sign in</title>")
        if fault == "missing" or not (name in self.pages or (not name.startswith("/") and path.is_file())):
            return request.send_error(404)
        body = self.pages[name].encode() if name in self.pages else path.read_bytes()
        if fault == "cut":
            body = body[: len(body) // 2]
        if fault == "held":
            self.released.wait(60)
        request.send_response(200)
        request.send_header("Content-Type", TYPES.get(name.rpartition(".")[2], "application/octet-stream"))
        if name in self.policies:
            request.send_header("Content-Security-Policy", self.policies[name])
        request.send_header("Content-Length", str(len(body)))
        request.send_header("Cache-Control", "max-age=600" if name.startswith("assets/") else "no-cache")
        request.end_headers()
        if fault == "stalled":
            request.wfile.write(body[: len(body) // 2])
            self.released.wait(60)
        else:
            request.wfile.write(body)
