"""The site's files, gathered in memory. Those under assets/ are named for their contents."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path, PurePath
from typing import TypedDict

import deflate
import zstandard

from valuelab.cache import cached_bytes, digest

QUICK_BYTES = 50_000  # anything larger takes longer to compress than to find in the cache


class Asset(TypedDict):
    """A gzipped file, as the page's `download` takes it."""

    path: str
    bytes: int


class Packed(Asset):
    """A file for Python, in Zstandard, as the workers' `downloadPacked` takes it."""

    size: int  # when unpacked


def _compressed(kind: str, compress: Callable[[bytes], bytes], contents: bytes) -> bytes:
    if len(contents) < QUICK_BYTES:
        return compress(contents)
    return cached_bytes(kind, digest(contents), lambda: compress(contents))


def gzip_cached(contents: bytes) -> bytes:
    """gzip by libdeflate, which packs about 4% smaller than zlib does, and alike on any system."""
    return _compressed("deflate", lambda plain: bytes(deflate.gzip_compress(plain, 12)), contents)


def zipped(members: Iterable[tuple[str, bytes]]) -> bytes:
    """A zip that is stored, not compressed, as the worker's `install` takes it."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, contents in members:
            archive.writestr(zipfile.ZipInfo(name), contents)
    return buffer.getvalue()


def unzipped(archive: Path | bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(archive if isinstance(archive, Path) else io.BytesIO(archive)) as opened:
        return {name: opened.read(name) for name in opened.namelist() if not name.endswith("/")}


class Files:
    def __init__(self, *, draft: bool = False) -> None:
        self.draft = draft  # it goes only to this computer's browser, so its size doesn't matter
        self.contents: dict[str, bytes] = {}

    def add(self, path: str, text: str) -> None:
        self.contents[path] = text.encode()

    def asset(self, name: str, contents: bytes) -> str:
        """Add a file to assets/, and return its name there."""
        plain = PurePath(name)
        hashed = f"{plain.stem}.{digest(contents)[:10]}{plain.suffix}"
        self.contents[f"assets/{hashed}"] = contents
        return hashed

    def payload(self, name: str, gzipped: bytes) -> Asset:
        """Add gzipped data under an extension that no host treats specially. The page inflates it."""
        return {"path": self.asset(f"{name}.bin", gzipped), "bytes": len(gzipped)}

    def packed(self, name: str, contents: bytes) -> Packed:
        """Add a file for Python, under that same extension."""
        level = 1 if self.draft else 19
        compressor = zstandard.ZstdCompressor(level, write_checksum=True)
        compressed = _compressed(f"zstd{level}", compressor.compress, contents)
        return {**self.payload(name, compressed), "size": len(contents)}

    def archive(self, name: str, members: Mapping[str, bytes]) -> Packed:
        """Add modules, by their paths. Those for a job's `needs` may import only what figures do."""
        return self.packed(name, zipped(sorted(members.items())))

    def members(self, archive: Packed) -> dict[str, bytes]:
        return unzipped(zstandard.decompress(self.contents[f"assets/{archive['path']}"]))
