"""Reading a built site, from its folder and from `serve`."""

import json
import os
import re
import subprocess
import time
import urllib.request

from valuelab.site.serve.server import NEWS


def held(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def front_page(command, **options):
    """Start a server, fetch the address that it prints, and let it finish its build."""
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, start_new_session=True, **options
    ) as server:
        try:
            address = next(found[0] for line in server.stdout if (found := re.search(r"http://127\S+", line)))
            with urllib.request.urlopen(address) as reply:
                page = reply.read()
            while json.load(urllib.request.urlopen(address + NEWS[1:]))["stage"]:
                time.sleep(0.2)
            return page
        finally:
            os.killpg(server.pid, 15)
