"""The ways in which each writer can store a primitive of each Iceberg type."""

from dataclasses import dataclass
from fractions import Fraction

import pyarrow as pa

from differential.schema import NANOS, Field

_ARROW = frozenset({"pyarrow"})
_DUCK = frozenset({"duckdb"})
_AVRO = frozenset({"parquet-avro"})
_ADDED = frozenset({"pyiceberg-add-files"})
_EVERY = _ARROW | _DUCK | _AVRO | _ADDED | {"pyiceberg-append"}
WRITERS = sorted(_EVERY)
PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


@dataclass(frozen=True)
class Form:
    """A stored number lies between low and high, and stands for that many of unit."""

    arrow: pa.DataType
    writers: frozenset[str]
    avro: object = None
    low: int = 0
    high: int = 0
    unit: int | Fraction = 1

    def stored(self, value):
        return value if self.unit == 1 else int(Fraction(value) / self.unit)

    def holds(self, value) -> bool:
        if self.arrow == pa.null() or value is None:
            return value is None
        if self.high == 0:
            return self.avro is not ENUM or value.decode(errors="replace") in ENUM["symbols"]
        number = self.stored(value)
        return number * self.unit == value and self.low <= number <= self.high


NULL = Form(pa.null(), _ARROW)
ENUM = {"type": "enum", "symbols": ["NEW", "PAID", "SENT"]}


def forms(field: Field) -> list[Form]:
    """The first is the one that Iceberg's specification asks for."""
    match field.kind:
        case "boolean":
            return [Form(pa.bool_(), _EVERY, "boolean")]
        case "int" | "long":
            return _integers(field.kind == "long")
        case "float":
            return [Form(pa.float32(), _EVERY, "float"), Form(pa.float16(), _ARROW)]
        case "double":
            narrow = Form(pa.float32(), _EVERY, "float")
            return [Form(pa.float64(), _EVERY, "double"), narrow, Form(pa.float16(), _ARROW)]
        case "decimal":
            return _decimals(field)
        case "date":
            return [Form(pa.date32(), _EVERY, _logical("int", "date"), -(2**31), 2**31 - 1)]
        case "time":
            return _times()
        case "string" | "binary" | "fixed" | "uuid":
            return _bytes(field)
    return _timestamps(field)


def _logical(avro_type: str, name: str, **more) -> dict:
    return {"type": avro_type, "logicalType": name, **more}


def _integers(long: bool) -> list[Form]:
    def form(arrow, writers, avro=None):
        low = -(2 ** (arrow.bit_width - 1)) if pa.types.is_signed_integer(arrow) else 0
        return Form(arrow, writers, avro, low, low + 2**arrow.bit_width - 1)

    others = _ARROW | _DUCK | _ADDED
    narrow = [form(pa.int32(), _EVERY, "int"), form(pa.uint32(), others)]
    narrow += [form(small, others) for small in (pa.int8(), pa.int16(), pa.uint8(), pa.uint16())]
    wide = [form(pa.int64(), _EVERY, "long"), form(pa.uint64(), others), form(pa.uint32(), others)]
    return wide + narrow if long else narrow


def _decimals(field: Field) -> list[Form]:
    found = []
    for precision in (field.size, max(1, field.scale, field.size // 2)):
        high = 10**precision - 1
        arrow = pa.decimal128(precision, field.scale)
        digits = {"precision": precision, "scale": field.scale}
        fewest = high.bit_length() // 8 + 1
        writers = _EVERY if precision == field.size else _ARROW | _DUCK | _AVRO
        found.append(Form(arrow, writers, _logical("bytes", "decimal", **digits), -high, high))
        for size in (fewest, 16, 20):
            avro = _logical("fixed", "decimal", size=size, **digits)
            found.append(Form(arrow, _AVRO, avro, -high, high))
    return found


def _times() -> list[Form]:
    def form(arrow, writers, avro, unit):
        return Form(arrow, writers, avro, 0, 86400 * PER_SECOND[arrow.unit] - 1, unit)

    return [
        form(pa.time64("us"), _EVERY, _logical("long", "time-micros"), 1),
        form(pa.time32("ms"), _ARROW | _AVRO, _logical("int", "time-millis"), 1000),
        form(pa.time64("ns"), _ARROW, None, Fraction(1, 1000)),
    ]


def _timestamps(field: Field) -> list[Form]:
    own = "ns" if field.kind in NANOS else "us"
    zoned = "tz" in field.kind
    found = []
    for name in (own, *(other for other in ("ms", "us", "ns") if other != own)):
        unit = Fraction(PER_SECOND[own], PER_SECOND[name])
        for utc in (zoned, not zoned):
            # parquet-avro leaves nanoseconds without their annotation.
            writers = _ARROW if name == "ns" else _ARROW | _AVRO
            if not utc or name == "us":
                writers |= _DUCK
            if utc == zoned and name != "ns":
                writers |= _EVERY - _DUCK
            word = "millis" if name == "ms" else "micros"
            avro = _logical("long", "local-" * (not utc) + f"timestamp-{word}")
            arrow = pa.timestamp(name, "UTC" if utc else None)
            found.append(
                Form(arrow, writers, avro, -(2**63), 2**63 - 1, int(unit) if unit >= 1 else unit)
            )
    return found


def _bytes(field: Field) -> list[Form]:
    string, binary = Form(pa.string(), _EVERY, "string"), Form(pa.binary(), _EVERY, "bytes")
    foreign = _ARROW | _DUCK | _AVRO
    match field.kind:
        case "string":
            unmarked = Form(pa.binary(), foreign, "bytes")
            return [string, unmarked, Form(pa.json_(), _ARROW), Form(pa.string(), _AVRO, ENUM)]
        case "binary":
            return [binary, Form(pa.string(), foreign, "string")]
        case "uuid":
            plain = Form(pa.binary(16), _ARROW | _AVRO, {"type": "fixed", "size": 16})
            return [Form(pa.uuid(), _EVERY - _AVRO), plain]
    fixed = Form(pa.binary(field.size), _EVERY, {"type": "fixed", "size": field.size})
    return [fixed, Form(pa.uuid(), _ARROW)] if field.size == 16 else [fixed]
