"""Starting Chromium. There is no skipping: without a browser, browser tests fail."""

import os
import shutil

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Each new profile would draw a hidden address bar as a web page, which costs more than most tests do.
BARE = (
    "--disable-features=InitialWebUI,PreloadTopChromeWebUI,WebUIReloadButton,"
    "WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,WebUIOmniboxPopup"
)


def launch_options(*args):
    """`python build.py test` sets VALUELAB_BROWSER. With none, Playwright looks for its own download."""
    return {
        "executable_path": os.environ.get("VALUELAB_BROWSER") or shutil.which("chromium"),
        "args": [*QUIET, BARE, *args],
    }
