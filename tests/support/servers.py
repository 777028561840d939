"""Real web servers, each on a port of its own: Python's, and nginx with Debian's configuration."""

import re
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from support.programs import need


def manuals_site():
    """The nginx site that docs/host/hosting.md gives, with its cache headers and its Content-Security-Policy."""
    manual = (Path(__file__).parents[2] / "docs" / "host" / "hosting.md").read_text(encoding="utf-8")
    (recipe,) = re.findall(r"(?s)```nginx\n(.*?)```", manual)
    return recipe


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def _running(command, port):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(600):
                assert server.poll() is None, f"{command} stopped"
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.05)
            yield port
        finally:
            server.terminate()


def python_server(root, _scratch):
    port = _free_port()
    return _running([sys.executable, "-m", "http.server", str(port), "-b", "127.0.0.1", "-d", root], port)


def nginx(root, scratch, site=None):
    """Debian's nginx.conf and its default site, or this one. Only the port, the user and the paths are changed."""
    port, program = _free_port(), need("nginx")
    site = site or Path("/etc/nginx/sites-available/default").read_text()
    site = re.sub(r"(?m)^\s*listen \[.*", "", site)
    site = re.sub(r"(?m)^\s*listen 80\b", f"listen 127.0.0.1:{port}", site)
    site = re.sub(r"(?m)^\s*root .*", f'root "{root}";', site)
    temporary = [
        f"{use}_temp_path {scratch};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    ]
    main = Path("/etc/nginx/nginx.conf").read_text()
    main = main.replace("include /etc/nginx/sites-enabled/*;", "\n".join([*temporary, site]))
    main = re.sub(r"(?m)^\s*(user |include /etc/nginx/conf\.d/).*", "", main)
    (scratch / "nginx.conf").write_text(re.sub(r"/run/|/var/log/nginx/", f"{scratch}/", main))
    command = [program, "-c", scratch / "nginx.conf", "-e", scratch / "error.log"]
    subprocess.run([*command, "-t", "-q"], check=True)
    return _running([*command, "-g", "daemon off; master_process off;"], port)
