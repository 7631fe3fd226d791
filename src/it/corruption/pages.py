"""Damage to one Parquet page, with its checksum and the sizes around it mended.

Each function says what it did, or returns None if the page has no such part.
"""

import functools
import io
import struct
from random import Random

import pyarrow as pa

from corruption import footers, noise, parquet, thrift
from corruption.parquet import Page
from differential.avro import varint

_PLAIN, _RLE, _DICTIONARIES, _DELTAS = 0, 3, (2, 8), (5, 6, 7)
_BYTE_ARRAY = 6
_BOMB_BYTES = 300 << 20


def page_header(random: Random, page: Page) -> str:
    change = footers.change_number if random.random() < 0.8 else footers.change_shape
    return change(random, page.header)


def dictionary_size(random: Random, page: Page) -> str | None:
    if page.kind != parquet.DICTIONARY:
        return None
    return "its count" + footers.change_number(random, page.details[1])


def value_count(random: Random, page: Page) -> str | None:
    """The page and its chunk tell the same lie."""
    if page.kind == parquet.DICTIONARY:
        return None
    truth = page.details.get(1)
    said = footers.change_number(random, page.details[1])
    page.chunk[3][5].value += page.details.get(1) - truth
    return "its count" + said


def _unpacked(change):
    @functools.wraps(change)
    def damage(random: Random, page: Page) -> str | None:
        plain = page.unpack()
        said = change(random, page, plain) if plain else None
        if said:
            page.pack(plain)
        return said

    return damage


def _change_varint(random: Random, plain: bytearray, at: int, skip: int = 0) -> str:
    stream = io.BytesIO(plain[at:])
    for _ in range(skip):
        thrift.read_varint(stream)
    start, truth = stream.tell(), thrift.read_varint(stream)
    bits = random.choice((32, 32, 64))
    number = noise.lie(random, truth, bits) % 2**bits
    plain[at + start : at + stream.tell()] = varint(number)
    return f"the varint {truth} at {at + start} is now {number}"


@_unpacked
def page_bytes(random: Random, _: Page, plain: bytearray) -> str:
    return random.choice(noise.KINDS)(random, plain)


@_unpacked
def run_header(random: Random, page: Page, plain: bytearray) -> str | None:
    *runs, values = page.sections(plain)
    # What comes before runs is their length in four bytes, or their width in one.
    prefixes = [(at - 4, 4) for at in runs if page.kind == parquet.DATA_V1]
    if page.kind != parquet.DICTIONARY and page.encoding in (_RLE, *_DICTIONARIES):
        prefixes.append((values, 4 if page.encoding == _RLE else 1))
        runs.append(sum(prefixes[-1]))
    if prefixes and random.random() < 0.35:
        return noise.lie_at(random, plain, *random.choice(prefixes))
    if not runs:
        return None
    at, before = random.choice(runs), len(plain)
    said = _change_varint(random, plain, at)
    growth = len(plain) - before
    if page.kind == parquet.DATA_V2 and at < values:
        page.details[6 if at < page.details.get(6) else 5].value += growth
    elif (at - 4, 4) in prefixes:
        struct.pack_into("<i", plain, at - 4, struct.unpack_from("<i", plain, at - 4)[0] + growth)
    return said


@_unpacked
def delta_header(random: Random, page: Page, plain: bytearray) -> str | None:
    """The block size, miniblocks, count, first value, least delta, or first bit width."""
    if page.encoding not in _DELTAS:
        return None
    return _change_varint(random, plain, page.sections(plain)[-1], random.randrange(6))


@_unpacked
def value_length(random: Random, page: Page, plain: bytearray) -> str | None:
    is_plain = page.kind == parquet.DICTIONARY or page.encoding == _PLAIN
    if not is_plain or page.chunk[3].get(1) != _BYTE_ARRAY:
        return None
    return noise.lie_at(random, plain, page.sections(plain)[-1], 4)


@functools.cache
def _bomb() -> bytes:
    return pa.compress(bytes(1 << 20), "zstd", asbytes=True) * (_BOMB_BYTES >> 20)


def codec_frame(random: Random, page: Page) -> str | None:
    """The frame claims a huge size, and at times the page and its chunk agree."""
    frame, size = page.body[page.bare :], random.choice(noise.HUGE)
    if not page.codec or not frame:
        return None
    if page.codec == parquet.SNAPPY:
        stream = io.BytesIO(frame)
        thrift.read_varint(stream)
        frame = varint(size) + stream.read()
    elif page.codec == parquet.GZIP:
        frame = frame[:-4] + struct.pack("<I", size)
    elif page.codec == parquet.HADOOP_LZ4:
        at = random.choice((0, 4))
        frame = frame[:at] + struct.pack(">I", size) + frame[at + 4 :]
    elif page.codec == parquet.ZSTD and random.random() < 0.3:
        frame, size = _bomb(), _BOMB_BYTES
    elif page.codec == parquet.ZSTD:
        one_segment = frame[4] >> 5 & 1
        blocks = frame[6 - one_segment + (one_segment, 2, 4, 8)[frame[4] >> 6] :]
        frame = frame[:4] + bytes([0xA0 | frame[4] & 4]) + struct.pack("<I", size) + blocks
    page.store(page.body[: page.bare] + frame)
    # The frames of Brotli and raw LZ4 hold no size.
    agreeing = random.randint(page.codec in (4, 7), 2)
    if agreeing > 0:
        page.header[2].value = min(2**31 - 1, size + page.bare)
    if agreeing > 1:
        page.chunk[3][6].value += size
        page.group[2].value += size
    return f"codec {page.codec} claims {size} bytes, and {agreeing} levels above it agree"


KINDS = (
    *(page_header, page_header, dictionary_size, value_count, page_bytes, page_bytes),
    *(run_header, run_header, delta_header, delta_header, value_length, codec_frame),
)
