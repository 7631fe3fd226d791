"""Turns rows into Arrow arrays bit for bit, without Python's own dates, decimals or text."""

import itertools

import pyarrow as pa

from differential.layout import Column


def table(root: Column, rows: list[dict], element: str = "element") -> pa.Table:
    struct = _array(root, rows, element)
    return pa.Table.from_arrays(struct.flatten(), schema=pa.schema(struct.type))


def raw_type(of: pa.DataType) -> pa.DataType:
    """The type with the same bytes and no meaning."""
    if pa.types.is_temporal(of):
        return pa.int32() if of.bit_width == 32 else pa.int64()
    if pa.types.is_decimal(of):
        return pa.binary(of.byte_width)
    return {pa.string(): pa.binary(), pa.large_string(): pa.large_binary()}.get(of, of)


def _field(column: Column, array: pa.Array, name: str | None = None) -> pa.Field:
    metadata = {"PARQUET:field_id": str(column.id)} if column.has_id else None
    return pa.field(name or column.name, array.type, not column.required, metadata)


def _array(column: Column, values: list, element: str) -> pa.Array:
    if column.required:
        # Arrow gives a required field a slot even where its struct is null.
        values = [column.draw() if value is None else value for value in values]
    if column.form:
        return _leaf(column, values)
    mask = pa.array([value is None for value in values], pa.bool_())
    if column.kind == "struct":
        arrays = [
            _array(child, [value and value[child.id] for value in values], element)
            for child in column.children
        ]
        fields = list(map(_field, column.children, arrays))
        return pa.StructArray.from_arrays(arrays, fields=fields, mask=mask)
    offsets = pa.array([0, *itertools.accumulate(len(v or ()) for v in values)], pa.int32())
    items = [item for value in values for item in value or ()]
    if column.kind == "list":
        array = _array(column.children[0], items, element)
        of = pa.list_(_field(column.children[0], array, element))
        return pa.ListArray.from_arrays(offsets, array, of, mask=mask)
    arrays = [
        _array(c, [item[i] for item in items], element) for i, c in enumerate(column.children)
    ]
    of = pa.map_(*map(_field, column.children, arrays))
    return pa.MapArray.from_arrays(offsets, *arrays, of, mask=mask)


def _leaf(column: Column, values: list) -> pa.Array:
    of = column.form.arrow
    if of == pa.null():
        return pa.nulls(len(values))
    storage = getattr(of, "storage_type", of)
    stored = [None if value is None else column.form.stored(value) for value in values]
    if pa.types.is_decimal(of):
        stored = [None if n is None else n.to_bytes(16, "little", signed=True) for n in stored]
    array = pa.array(stored, raw_type(storage)).view(storage)
    return array if storage == of else pa.ExtensionArray.from_storage(of, array)
