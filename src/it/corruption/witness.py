"""The independent readers of a corrupt Parquet file, each in a process that it may bring down."""

import multiprocessing
import resource
from pathlib import Path

from differential import reader
from differential.driver import Driver, DriverDiedError, RequestError
from differential.schema import Field

_SECONDS = 20
_ADDRESS_SPACE = 8 << 30


def _serve(connection):
    resource.setrlimit(resource.RLIMIT_AS, (_ADDRESS_SPACE, _ADDRESS_SPACE))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    while True:
        path, schema = connection.recv()
        try:
            rows = reader.read(path, schema, exact=False)
        except Exception:
            rows = None
        connection.send(rows)


class Witnesses:
    """Each method returns the file's rows, or None if that reader refuses it."""

    def __init__(self, directory: Path):
        self._copy = directory / "copy.parquet"
        self._java = Driver(directory, heap_mb=512, seconds=_SECONDS)
        self._python = None

    def pyarrow(self, path: str, schema: Field) -> list[dict] | None:
        if self._python is None:
            context = multiprocessing.get_context("spawn")
            self._connection, theirs = context.Pipe()
            self._python = context.Process(target=_serve, args=(theirs,), daemon=True)
            self._python.start()
            theirs.close()
        self._connection.send((path, schema))
        try:
            if self._connection.poll(_SECONDS):
                return self._connection.recv()
        except EOFError:
            pass
        self._end_python()
        return None

    def parquet_java(self, path: str, schema: Field) -> list[dict] | None:
        self._copy.unlink(missing_ok=True)
        try:
            self._java.call("copy", **{"from": path, "to": str(self._copy)})
        except (DriverDiedError, RequestError):
            return None
        return self.pyarrow(str(self._copy), schema)

    def _end_python(self):
        if self._python is not None:
            self._python.kill()
            self._python.join()
            self._python = None

    def close(self):
        self._end_python()
        self._java.close()
