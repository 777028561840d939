"""Nothing damaged or out of date comes back from the cache."""

import pytest

from valuelab import cache


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("VALUELAB_CACHE", str(tmp_path))


def fill(folder):
    (folder / "inner").mkdir()
    (folder / "inner" / "picture").write_bytes(b"whole")


@pytest.mark.parametrize("name", ["inner/picture", cache.CHECKSUMS])
@pytest.mark.parametrize("left", [b"who", b"", b"\0" * 5, None])
def test_an_entry_that_was_cut_short_zeroed_or_half_deleted_is_made_again(name, left):
    made = []
    entry = cache.cached("test", "key", fill)
    assert cache.cached("test", "key", made.append) == entry and not made
    (entry / name).unlink() if left is None else (entry / name).write_bytes(left)
    assert (
        cache.cached("test", "key", lambda to: made.append(fill(to))) / "inner/picture"
    ).read_bytes() == b"whole"
    assert len(made) == 1


def test_an_entry_that_failed_half_way_is_not_kept():
    with pytest.raises(ZeroDivisionError):
        cache.cached("test", "key", lambda folder: (fill(folder), 1 / 0))
    assert cache.cached_bytes("test", "key", lambda: b"second") == b"second"


def test_upgrading_even_an_indirect_dependency_changes_every_key(tmp_path, monkeypatch):
    def after_installing(name):
        (record := tmp_path / name / f"{name}-99.dist-info").mkdir(parents=True)
        (record / "METADATA").write_text(f"Name: {name}\nVersion: 99\n")
        monkeypatch.syspath_prepend(record.parent)
        cache.dependencies.cache_clear()
        return cache.cached_bytes("test", "key", name.encode)

    try:
        assert [after_installing(name) for name in ("unrelated", "another", "mdurl")] == [
            *[b"unrelated"] * 2,
            b"mdurl",
        ]
    finally:
        cache.dependencies.cache_clear()
