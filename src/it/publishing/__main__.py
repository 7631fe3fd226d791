"""Takes a table under upserts, and its publish-deletes. PublishedReaders.java starts it."""

import json
import sys
import time
import zlib
from pathlib import Path

import duckdb
from pyiceberg.table import StaticTable

READS = 100
COLUMNS = ("o_orderkey", "o_shippriority")


def load(location: Path) -> StaticTable:
    versions = location.glob("metadata/v*.metadata.json")
    newest = max(versions, key=lambda file: int(file.name[1:].split(".")[0]))
    return StaticTable.from_metadata(str(newest))


def digest(rows) -> dict:
    hashes = [zlib.crc32(f"{key}|{version}".encode()) for key, version in rows]
    return {"count": len(hashes), "checksum": str(sum(hashes))}


def model(table: StaticTable, location: Path) -> dict:
    """The writer's own rows after its last commit that main has."""
    source = table.snapshot_by_id(
        int(table.current_snapshot().summary["sinter.source-snapshot-id"])
    )
    while source.summary["sinter.token"] is not None:
        source = table.snapshot_by_id(source.parent_snapshot_id)
    file = location / f"model-{source.snapshot_id}"
    deadline = time.monotonic() + 30
    while not file.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    return json.loads(file.read_text())


def main(location: Path, deletes: str):
    seen = set()
    for _ in range(READS):
        table = load(location)
        snapshot = table.current_snapshot().snapshot_id
        scan = table.scan(selected_fields=COLUMNS)
        columns = scan.to_arrow().to_pydict()
        found = {"PyIceberg": digest(zip(*(columns[name] for name in COLUMNS), strict=True))}
        if deletes == "none":
            files = [task.file.file_path for task in scan.plan_files()]
            found["DuckDB"] = digest(duckdb.read_parquet(files).select(*COLUMNS).fetchall())
        expected = model(table, location)
        for engine, rows in found.items():
            if rows != expected:
                sys.exit(f"{engine} read {rows} at snapshot {snapshot}, not {expected}")
        seen.add(snapshot)
        time.sleep(0.1)
    if len(seen) < 3:
        sys.exit(f"Only {len(seen)} publications were made during the reads")
    print(f"{' and '.join(found)} read the model's rows {READS} times, in {len(seen)} publications")


main(Path(sys.argv[1]), sys.argv[2])
