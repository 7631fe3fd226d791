"""Takes a sound Parquet file apart, and puts it together with its offsets mended.

The numbers are the field ids of parquet.thrift.
"""

import io
import struct
import zlib
from dataclasses import dataclass

import pyarrow as pa

from corruption import thrift
from corruption.thrift import Node

DATA_V1, DICTIONARY, DATA_V2 = 0, 2, 3
SNAPPY, GZIP, HADOOP_LZ4, ZSTD = 1, 2, 5, 6
_CODECS = {SNAPPY: "snappy", GZIP: "gzip", 4: "brotli", ZSTD: "zstd", 7: "lz4_raw"}


@dataclass(eq=False)
class Page:
    """levels: how many of the two kinds of level its column has."""

    group: Node
    chunk: Node
    levels: int
    start: int
    end: int
    header: Node
    body: bytes

    @property
    def kind(self) -> int:
        return self.header.get(1)

    @property
    def details(self) -> Node:
        return self.header[{DATA_V1: 5, DICTIONARY: 7, DATA_V2: 8}[self.kind]]

    @property
    def encoding(self) -> int:
        return self.details.get(4 if self.kind == DATA_V2 else 2)

    @property
    def codec(self) -> int:
        flag = self.details.value.get(7) if self.kind == DATA_V2 else None
        return 0 if flag and flag.type == thrift.FALSE else self.chunk[3].get(4)

    @property
    def bare(self) -> int:
        """How many bytes come before those that are compressed."""
        return self.details.get(5) + self.details.get(6) if self.kind == DATA_V2 else 0

    def unpack(self) -> bytearray:
        rest, size = self.body[self.bare :], self.header.get(2) - self.bare
        if size == 0:
            rest = b""
        elif self.codec == HADOOP_LZ4:
            rest = pa.decompress(rest[8:], size, "lz4_raw", asbytes=True)
        elif self.codec:
            rest = pa.decompress(rest, size, _CODECS[self.codec], asbytes=True)
        return bytearray(self.body[: self.bare] + rest)

    def pack(self, plain: bytearray):
        rest = bytes(plain[self.bare :])
        if self.codec == HADOOP_LZ4:
            block = pa.compress(rest, "lz4_raw", asbytes=True)
            rest = struct.pack(">II", len(rest), len(block)) + block
        elif self.codec:
            rest = pa.compress(rest, _CODECS[self.codec], asbytes=True)
        self.chunk[3][6].value += len(plain) - self.header.get(2)
        self.header[2].value = len(plain)
        self.store(bytes(plain[: self.bare]) + rest)

    def store(self, body: bytes):
        self.body = body
        self.header[3].value = len(body)
        if 4 in self.header.value:
            self.header[4].value = struct.unpack("<i", struct.pack("<I", zlib.crc32(body)))[0]

    def sections(self, plain: bytearray) -> list[int]:
        """Where the runs of each kind of level begin, and last where the values do."""
        if self.kind == DATA_V2:
            return [*sorted({0, self.details.get(6)} - {self.bare}), self.bare]
        starts, at = [], 0
        for _ in range(self.levels if self.kind == DATA_V1 else 0):
            starts.append(at + 4)
            at += 4 + int.from_bytes(plain[at : at + 4], "little")
        return [*starts, at]


class ParquetFile:
    def __init__(self, data: bytes):
        self._head = data[: -8 - int.from_bytes(data[-8:-4], "little")]
        self.footer = thrift.read(io.BytesIO(data[len(self._head) :]))

    def pages(self) -> list[Page]:
        found, stream = [], io.BytesIO(self._head)
        levels = self._levels(iter(self.footer.get(2)), None)
        for group in self.footer.get(4):
            for chunk, count in zip(group.get(1), levels, strict=True):
                first = stream.seek(chunk[3].get(11) or chunk[3].get(9))
                while (start := stream.tell()) < first + chunk[3].get(7):
                    header = thrift.read(stream)
                    body = stream.read(header.get(3))
                    found.append(Page(group, chunk, count, start, stream.tell(), header, body))
        return found

    def _levels(self, elements, above: int | None) -> list[int]:
        element = next(elements)
        # A repeated field (2) brings both kinds of level, and an optional one (1) one kind.
        own = 0 if above is None else max(above, element.get(3, 0))
        below = [n for _ in range(element.get(5, 0)) for n in self._levels(elements, own)]
        return below or [own]

    def replace(self, page: Page):
        """Puts a changed page back."""
        data = thrift.write(page.header) + page.body
        growth = len(data) - (page.end - page.start)
        self._head = self._head[: page.start] + data + self._head[page.end :]
        page.chunk[3][7].value += growth
        if 6 in page.group.value:
            page.group[6].value += growth
        for group in self.footer.get(4):
            places = [(group, (5,))]
            for chunk in group.get(1):
                places += [(chunk, (2, 4, 6)), (chunk[3], (9, 10, 11, 14))]
            for node, keys in places:
                for key in keys:
                    if node.get(key, 0) > page.start:
                        node[key].value += growth

    def to_bytes(self) -> bytes:
        footer = thrift.write(self.footer)
        return self._head + footer + struct.pack("<I", len(footer)) + b"PAR1"
