"""Deletion vectors, from the Puffin and Roaring specifications. The decoder uses no library."""

import io
import json
import struct
import zlib

from pyroaring import BitMap

MAGIC = b"\xd1\xd3\x39\x64"
OFFSET = 4


def encode(positions: set[int]) -> bytes:
    bitmap = BitMap(positions)
    bitmap.run_optimize()
    return frame(struct.pack("<qi", 1, 0) + bitmap.serialize())


def frame(vector: bytes) -> bytes:
    body = MAGIC + vector
    return struct.pack(">I", len(body)) + body + struct.pack(">I", zlib.crc32(body))


def file(blob: bytes, target: str, cardinality: int) -> bytes:
    """A Puffin file with that one blob, at OFFSET."""
    description = {
        "type": "deletion-vector-v1",
        "fields": [2147483645],
        "snapshot-id": -1,
        "sequence-number": -1,
        "offset": OFFSET,
        "length": len(blob),
        "properties": {"referenced-data-file": target, "cardinality": str(cardinality)},
    }
    footer = json.dumps({"blobs": [description]}).encode()
    return b"PFA1" + blob + b"PFA1" + footer + struct.pack("<ii", len(footer), 0) + b"PFA1"


def decode(blob: bytes) -> set[int]:
    """A ValueError if the blob is not a vector."""
    if blob[4:8] != MAGIC or frame(blob[8:-4]) != blob:
        raise ValueError("wrong length, magic or checksum")
    stream = io.BytesIO(blob[8:-4])
    positions, last = set(), -1
    for _ in range(_take(stream, "Q")[0]):
        (key,) = _take(stream, "I")
        if key <= last:
            raise ValueError("keys out of order")
        positions |= {key << 32 | low for low in _bitmap(stream)}
        last = key
    return positions


def _bitmap(stream: io.BytesIO) -> set[int]:
    (cookie,) = _take(stream, "I")
    if cookie & 0xFFFF == 12347:
        count = (cookie >> 16) + 1
        runs = int.from_bytes(bytes(_take(stream, "B", (count + 7) // 8)), "little")
    elif cookie == 12346:
        count, runs = _take(stream, "I")[0], 0
    else:
        raise ValueError("wrong cookie")
    header = _take(stream, "H", 2 * count)
    if cookie == 12346 or count >= 4:
        _take(stream, "I", count)
    found = set()
    for index, (key, last) in enumerate(zip(header[::2], header[1::2], strict=True)):
        if runs >> index & 1:
            pairs = _take(stream, "H", 2 * _take(stream, "H")[0])
            spans = list(zip(pairs[::2], pairs[1::2], strict=True))
            if any(start + more > 0xFFFF for start, more in spans):
                raise ValueError("a run leaves its container")
            lows = [low for start, more in spans for low in range(start, start + more + 1)]
        elif last < 4096:
            lows = _take(stream, "H", last + 1)
        else:
            words = _take(stream, "B", 8192)
            lows = [low for low in range(1 << 16) if words[low >> 3] >> (low & 7) & 1]
        found.update(key << 16 | low for low in lows)
    return found


def _take(stream: io.BytesIO, code: str, count: int = 1) -> tuple:
    size = count * struct.calcsize(code)
    data = stream.read(size)
    if len(data) < size:
        raise ValueError("it ends too soon")
    return struct.unpack(f"<{count}{code}", data)
