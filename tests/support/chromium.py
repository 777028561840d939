"""Starting Chromium. There is no skipping: without a browser, browser tests fail."""

import os
import shutil

QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Each new profile would draw a hidden address bar as a web page, which costs more than many a test.
ADDRESS_BAR = """InitialWebUI PreloadTopChromeWebUI WebUIReloadButton
WebUIOmniboxAimPopup WebUIOmniboxFullPopup WebUIOmniboxPopup"""
# Chromium heeds only its last list of features to turn off, so ours must repeat Playwright's.
PLAYWRIGHTS = """AimEnabled AvoidCorsURLLoaderRestartOnRedirect AvoidUnnecessaryBeforeUnloadCheckSync
DestroyProfileOnBrowserClose HttpsFirstBalancedModeAutoEnable HttpsUpgrades LensOverlay MediaRouter
NetworkTimeServiceQuerying OptimizationHints PaintHolding PreconnectToSearch SuppressFullscreenFromUnfocusedView
TcpPortRandomizationWin ThirdPartyStoragePartitioning"""
BARE = f"--disable-features={','.join(ADDRESS_BAR.split() + PLAYWRIGHTS.split())}"


def launch_options(*args):
    """`python build.py test` sets VALUELAB_BROWSER. With none, Playwright looks for its own download."""
    return {
        "executable_path": os.environ.get("VALUELAB_BROWSER") or shutil.which("chromium"),
        "args": [*QUIET, BARE, *args],
    }
