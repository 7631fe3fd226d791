"""Opens a path-based table with PyIceberg, which has no catalog for such tables."""

from pathlib import Path

from pyiceberg.catalog.noop import NoopCatalog
from pyiceberg.io.pyarrow import PyArrowFileIO
from pyiceberg.serializers import FromInputFile, ToOutputFile
from pyiceberg.table import CommitTableResponse, Table
from pyiceberg.table.update import update_table_metadata


class _Directory(NoopCatalog):
    def __init__(self, location: Path):
        super().__init__("directory")
        self._metadata = location / "metadata"

    def head(self, ahead: int = 0) -> str:
        last = max(int(file.name[1:].split(".")[0]) for file in self._metadata.glob("v*.json"))
        return str(self._metadata / f"v{last + ahead}.metadata.json")

    def commit_table(self, table, requirements, updates) -> CommitTableResponse:
        metadata = update_table_metadata(table.metadata, updates)
        location = self.head(1)
        ToOutputFile.table_metadata(metadata, table.io.new_output(location))
        return CommitTableResponse(metadata=metadata, metadata_location=location)


def load(location: Path) -> Table:
    catalog, io = _Directory(location), PyArrowFileIO()
    metadata = FromInputFile.table_metadata(io.new_input(catalog.head()))
    return Table(("db", "table"), metadata, catalog.head(), io, catalog)
