"""The page's logic, apart from any browser: each NAME.test.ts here is bundled, and run by Node's test runner."""

import subprocess
from pathlib import Path

import pytest

from valuelab import toolchain
from valuelab.cache import digest_of


@pytest.mark.parametrize(
    "source", sorted(Path(__file__).parent.glob("*.test.ts")), ids=lambda path: path.name
)
def test_unit(source, tmp_path):
    script = tmp_path / "unit.cjs"
    beside = {"js": f"// {digest_of(source.parent)}"}  # so that an edit to browser.ts makes a new bundle
    bundled = toolchain.bundle(
        source, platform="node", banner=beside, minifyIdentifiers=False, minifyWhitespace=False
    )
    script.write_text(bundled, encoding="utf-8")
    done = subprocess.run([toolchain.node(), script], capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "# pass 0" not in done.stdout
