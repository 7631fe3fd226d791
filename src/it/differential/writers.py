"""Has PyArrow, DuckDB or parquet-avro write a file, with seeded settings."""

import base64
import functools
import io

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from differential import arrow, avro
from differential.driver import Driver
from differential.layout import Column, Layout

_ENCODINGS = {
    "BOOLEAN": ("PLAIN", "RLE"),
    "INT32": ("PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"),
    "INT64": ("PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"),
    "INT96": ("PLAIN",),
    "FLOAT": ("PLAIN", "BYTE_STREAM_SPLIT"),
    "DOUBLE": ("PLAIN", "BYTE_STREAM_SPLIT"),
    "BYTE_ARRAY": ("PLAIN", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"),
    "FIXED_LEN_BYTE_ARRAY": ("PLAIN", "DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"),
}


def write(driver: Driver, layout: Layout, root: Column, rows: list[dict], path: str) -> dict:
    """Returns the settings that it drew."""
    if layout.writer == "duckdb":
        return _duckdb(layout, root, rows, path)
    if layout.writer == "parquet-avro":
        return _parquet_avro(driver, layout, root, rows, path)
    return _pyarrow(layout, root, rows, path)


def _part(layout: Layout, rows: list) -> int:
    """The rows of a page or a row group: mostly all, and at times a small share."""
    return max(1, len(rows) // layout.random.choice((1, 1, 1, 2, 5, 12)))


def _pyarrow(layout: Layout, root: Column, rows: list[dict], path: str) -> dict:
    random = layout.random
    for_pyiceberg = layout.writer != "pyarrow"
    element = "element" if for_pyiceberg else random.choice(("element", "element", "item"))
    table = arrow.table(root, rows, element)
    types = [column.form.arrow for column in root.walk() if column.form]
    is_new = any(of == pa.uint32() or getattr(of, "unit", "") == "ns" for of in types)
    settings = {
        # For the older versions of the format, PyArrow would convert those types.
        "version": "2.6" if is_new else random.choice(("1.0", "2.4", "2.6", "2.6")),
        "use_deprecated_int96_timestamps": layout.int96,
        "use_compliant_nested_type": element == "element",
        "store_decimal_as_integer": for_pyiceberg or random.random() < 0.5,
        "store_schema": random.random() < 0.5,
        "write_time_adjusted_to_utc": random.random() < 0.3,
    }
    empty = io.BytesIO()
    pq.ParquetWriter(empty, table.schema, **settings).close()
    leaves = list(pq.read_metadata(empty).schema)
    encoded = [leaf for leaf in leaves if random.random() < 0.6]
    codecs = ("none", "snappy", "gzip", "zstd", "brotli", "lz4")
    settings |= {
        "column_encoding": {e.path: random.choice(_ENCODINGS[e.physical_type]) for e in encoded},
        "use_dictionary": [leaf.path for leaf in leaves if leaf not in encoded],
        "dictionary_pagesize_limit": random.choice((16, 200, 1 << 20, 1 << 20)),
        "compression": random.choice((*codecs, {e.path: random.choice(codecs) for e in leaves})),
        "data_page_version": random.choice(("1.0", "2.0")),
        "max_rows_per_page": _part(layout, rows),
        "write_batch_size": _part(layout, rows),
        "row_group_size": _part(layout, rows),
        "write_statistics": for_pyiceberg or random.random() < 0.8,
        "write_page_index": random.random() < 0.3,
        "write_page_checksum": random.random() < 0.1,
    }
    pq.write_table(table, path, **settings)
    return settings


@functools.cache
def _connection() -> duckdb.DuckDBPyConnection:
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    return duckdb.connect(config={**offline, "threads": 1})


def _duckdb(layout: Layout, root: Column, rows: list[dict], path: str) -> dict:
    random = layout.random
    settings = {
        "compression": random.choice(("uncompressed", "snappy", "gzip", "zstd", "brotli", "lz4")),
        "parquet_version": random.choice(("V1", "V2")),
        "dictionary_size_limit": random.choice((0, 4, 1000)),
        "row_group_size": random.choice((2048, 100_000)),
    }
    if ids := _duckdb_ids(root):
        settings["field_ids"] = "{" + ", ".join(ids) + "}"
    table = arrow.table(root, rows)
    _connection().register("source", pa.Table.from_batches(table.to_batches(2048), table.schema))
    options = ", ".join(f"{key} {value}" for key, value in settings.items())
    _connection().execute(f"COPY source TO '{path}' (format parquet, {options})")
    return settings


def _duckdb_ids(parent: Column) -> list[str]:
    entries = []
    for child in parent.children:
        inner = [f"__duckdb_field_id: {child.id}"] * child.has_id + _duckdb_ids(child)
        if inner:
            entries.append(f"'{child.name}': {{{', '.join(inner)}}}")
    return entries


def _parquet_avro(driver: Driver, layout: Layout, root: Column, rows: list[dict], path: str):
    random = layout.random
    settings = {
        "two_level": layout.two_level,
        "codec": random.choice(("UNCOMPRESSED", "SNAPPY", "GZIP", "ZSTD", "LZ4", "LZ4_RAW")),
        "pages": random.choice(("v1", "v2")),
        "dictionary": random.random() < 0.5,
        "dictionary_bytes": random.choice((64, 200, 1 << 16)),
        "split": random.random() < 0.3,
        "checksums": random.random() < 0.1,
        "page_rows": _part(layout, rows),
        "group_rows": _part(layout, rows),
        "schema": avro.schema(root),
    }
    records = base64.b64encode(b"".join(avro.encode(root, row) for row in rows)).decode()
    ids = avro.ids_by_path(root, layout.two_level)
    driver.call("write-avro", path=path, rows=len(rows), records=records, ids=ids, **settings)
    return settings
