"""Draws resources/icon.svg in each system's format."""

import struct
from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from build_spec import ROOT

_WINDOWS_SIZES = (16, 24, 32, 48, 64, 256)
_MAC_SIZES = {b"ic11": 32, b"ic12": 64, b"ic07": 128, b"ic08": 256, b"ic09": 512, b"ic10": 1024}


def write_icons(folder: Path) -> None:
    for suffix, content in (("png", _png(256)), ("ico", _ico()), ("icns", _icns())):
        (folder / f"siftcast.{suffix}").write_bytes(content)


def _png(size: int) -> bytes:
    image = QImage(size, size, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(ROOT / "resources" / "icon.svg")).render(painter)
    buffer = QBuffer()
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    return bytes(buffer.data().data())


def _ico() -> bytes:
    """Qt's own writers hold one size only, which blurs at the others."""
    header, pictures = struct.pack("<3H", 0, 1, len(_WINDOWS_SIZES)), b""
    for size in _WINDOWS_SIZES:
        picture, offset = _png(size), 6 + 16 * len(_WINDOWS_SIZES) + len(pictures)
        header += struct.pack("<4B2H2I", size % 256, size % 256, 0, 0, 1, 32, len(picture), offset)
        pictures += picture
    return header + pictures


def _icns() -> bytes:
    def block(kind: bytes, content: bytes) -> bytes:
        return kind + struct.pack(">I", 8 + len(content)) + content

    return block(b"icns", b"".join(block(kind, _png(size)) for kind, size in _MAC_SIZES.items()))
