"""Reads a Parquet file with PyArrow, by field id."""

from fractions import Fraction

import pyarrow as pa
import pyarrow.parquet as pq

from differential.arrow import raw_type
from differential.forms import PER_SECOND, forms
from differential.schema import NANOS, NESTED, Field

POSITION_DELETES = Field(
    0,
    "deletes",
    "struct",
    True,
    [Field(2147483546, "file_path", "string", True), Field(2147483545, "pos", "long", True)],
)


class WrongError(Exception):
    """The table does not hold what it should."""


def read(path: str, schema: Field, exact: bool = True) -> list[dict]:
    """If exact, the file must have every field, in the type that Iceberg's specification gives."""
    with pq.ParquetFile(path, coerce_int96_timestamp_unit="us", pre_buffer=False) as file:
        table = file.read(use_threads=False)
    table.validate()
    rows = []
    for batch in table.to_batches():
        rows += _values(batch.to_struct_array(), schema, exact)
    return rows


def positions(path: str, exact: bool = True) -> list[tuple[bytes, int]]:
    file_path, pos = POSITION_DELETES.children
    return [(row.get(file_path.id), row.get(pos.id)) for row in read(path, POSITION_DELETES, exact)]


def _id(field: pa.Field) -> int:
    return int((field.metadata or {}).get(b"PARQUET:field_id", -1))


def _values(array: pa.Array, field: Field, exact: bool) -> list:
    if field.kind not in NESTED:
        return _leaf(array, field, exact)
    of = array.type
    if not getattr(pa.types, f"is_{field.kind}")(of):
        raise WrongError(f"a {field.kind} is stored as {of}")
    stored = {"struct": list, "list": lambda _: [of.value_field], "map": lambda _: of.field(0).type}
    index = {_id(each): i for i, each in enumerate(stored[field.kind](of))}
    if exact and any(child.id not in index for child in field.children):
        raise WrongError(f"a field of a {field.kind} is missing, or has no id")
    valid = array.is_valid().to_pylist()
    if field.kind == "struct":
        columns = {
            child.id: _values(array.field(index[child.id]), child, exact)
            for child in field.children
            if child.id in index
        }
        return [
            {key: column[i] for key, column in columns.items()} if present else None
            for i, present in enumerate(valid)
        ]
    if field.kind == "list":
        items = _values(array.values, field.children[0], exact)
    else:
        pair = [_values(array.values.field(i), c, exact) for i, c in enumerate(field.children)]
        items = list(zip(*pair, strict=True))
    ends = array.offsets.to_pylist()
    return [items[ends[i] : ends[i + 1]] if present else None for i, present in enumerate(valid)]


def _leaf(array: pa.Array, field: Field, exact: bool) -> list:
    wanted = forms(field)[0].arrow
    # Iceberg's own writers leave the annotation off a UUID.
    if exact and array.type != wanted and (field.kind, array.type) != ("uuid", pa.binary(16)):
        raise WrongError(f"a {field.kind} is stored as {array.type}")
    if pa.types.is_nested(array.type):
        raise WrongError(f"a {field.kind} is stored as {array.type}")
    array = getattr(array, "storage", array)
    of = array.type
    if of == pa.null():
        return [None] * len(array)
    stored = array.view(raw_type(of)).to_pylist()
    unit = 1
    if pa.types.is_decimal(of):
        stored = [None if b is None else int.from_bytes(b, "little", signed=True) for b in stored]
        unit = Fraction(10) ** (field.scale - of.scale)
    elif hasattr(of, "unit") and hasattr(wanted, "unit"):
        unit = Fraction(PER_SECOND["ns" if field.kind in NANOS else "us"], PER_SECOND[of.unit])
    return stored if unit == 1 else [None if n is None else n * unit for n in stored]
