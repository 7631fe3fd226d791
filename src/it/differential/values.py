"""Seeded primitive values."""

import itertools
import math
import struct
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import pyarrow as pa

from differential.forms import ENUM, NULL, PER_SECOND, Form
from differential.schema import BYTES, FLOATS, NANOS, Field

_TEXTS = ("", "a", "b", "é", "\ufffd", "日本語", "\U0001f600", "\uffff", "it's", "a\0b", "z" * 17)
_NOT_UTF8 = (b"\xe9", b"\xe8", b"caf\xe9", b"\xff" * 17, b"\xed\xa0\x80", b"\xc0\x80", b"a\xc3")
_FIRST_SECOND, _LAST_SECOND = -62135596800, 253402300799  # Of the years 1 and 9999.


@dataclass(frozen=True)
class Range:
    """How far values may go.

    calendar: only the years 1 to 9999. utf8: only valid text. lossy: beyond the column's type.
    one_zero: no negative zero.
    """

    calendar: bool = False
    utf8: bool = False
    lossy: bool = False
    one_zero: bool = False


def plain_value(random: Random, field: Field):
    """One that JSON and a directory's name can carry, for a default or a partition."""
    match field.kind:
        case "boolean":
            return random.random() < 0.5
        case "float" | "double":
            return random.randint(-1000, 1000) / 4
        case "string":
            return random.choice(("x", "é", "two words", "NEW")).encode()
        case "binary" | "fixed" | "uuid":
            return random.randbytes(16 if field.kind == "uuid" else field.size or 3)
        case "decimal":
            return random.randint(1 - 10**field.size, 10**field.size - 1)
        case "int" | "long" | "date":
            return random.randint(-100, 20000)
    return random.randint(0, 86399) * PER_SECOND["ns" if field.kind in NANOS else "us"]


def source(random: Random, field: Field, form: Form, limits: Range) -> Callable[[], object]:
    """The values of one column: scattered, few or in runs, so that each encoding has work."""
    if form is NULL:
        return lambda: None
    if field.kind == "boolean":
        draw = lambda: random.random() < 0.5  # noqa: E731
    elif field.kind in FLOATS:
        draw = _floats(random, form.arrow.bit_width, limits)
    elif field.kind in BYTES:
        draw = _bytes(random, form, limits)
    else:
        draw = _numbers(random, field, form, limits)
    style = random.random()
    if style < 0.3:
        few = [draw() for _ in range(random.choice((1, 2, 5, 20)))]
        return lambda: random.choice(few)
    if style < 0.45:
        runs = (itertools.repeat(draw(), random.randint(1, 30)) for _ in itertools.count())
        return itertools.chain.from_iterable(runs).__next__
    return draw


def _floats(random: Random, bits: int, limits: Range):
    code = {16: "<e", 32: "<f", 64: "<d"}[bits]
    tiniest = struct.unpack(code, (1).to_bytes(bits // 8, "little"))[0]
    special = (math.nan, math.inf, -math.inf, 0.0, 0.0 if limits.one_zero else -0.0, 1.5, tiniest)

    def draw():
        if random.random() < 0.3:
            return random.choice(special)
        value = struct.unpack(code, random.randbytes(bits // 8))[0]
        return math.nan if math.isnan(value) else value

    return draw


def _bytes(random: Random, form: Form, limits: Range):
    if form.avro is ENUM:
        return lambda: random.choice(ENUM["symbols"]).encode()
    if form.arrow == pa.uuid() or pa.types.is_fixed_size_binary(form.arrow):
        size = 16 if form.arrow == pa.uuid() else form.arrow.byte_width
        edges = [bytes([byte]) * size for byte in (0, 0x7F, 0x80, 0xFF)]
        return lambda: random.choice(edges) if random.random() < 0.2 else random.randbytes(size)
    anything = random.random() < 0.4 and not (limits.utf8 and form.arrow != pa.binary())
    prefix = random.choice((b"", b"", b"https://example.invalid/orders/"))

    def draw():
        roll = random.random()
        if anything and roll < 0.3:
            return random.choice(_NOT_UTF8) if roll < 0.2 else random.randbytes(20)
        if roll < 0.6:
            return prefix + random.choice(_TEXTS).encode()
        return prefix + random.randbytes(2000 if roll > 0.998 else 6).hex().encode()

    return draw


def _numbers(random: Random, field: Field, form: Form, limits: Range):
    low, high = form.low, form.high
    if limits.calendar and field.kind == "date":
        low, high = _FIRST_SECOND // 86400, _LAST_SECOND // 86400
    elif limits.calendar and pa.types.is_timestamp(form.arrow):
        ticks = PER_SECOND[form.arrow.unit]
        low, high = max(-(2**62), _FIRST_SECOND * ticks), min(2**62, _LAST_SECOND * ticks)
    step = 1
    if not limits.lossy and field.kind != "decimal":
        limit = 2**31 if field.kind == "int" else 2**63
        low, high = max(low, -(limit // form.unit)), min(high, (limit - 1) // form.unit)
        step = form.unit.denominator
        low, high = -(-low // step), high // step
    edges = [n for n in (low, high, 0, -1, 1, high // 2, high // 2 + 1) if low <= n <= high]
    rising = itertools.count(random.randint(low, high)) if random.random() < 0.15 else None

    def draw():
        roll = random.random()
        if rising:
            number = min(high, next(rising))
        elif roll < 0.25:
            number = random.choice(edges)
        else:
            number = int(random.randint(low, high) >> random.choice((0, 0, 8, 24, 40)))
        value = number * step * form.unit
        return int(value) if value.denominator == 1 else value

    return draw
