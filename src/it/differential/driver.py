"""The JVM that runs Sinter, Iceberg and parquet-java. See Driver.java."""

import json
import os
import select
import subprocess
from pathlib import Path


class DriverDiedError(Exception):
    """The JVM hung, ran out of heap or stack, or crashed. The next call starts another."""


class RequestError(Exception):
    """Iceberg or parquet-java threw an exception. Sinter's own failures are replies."""


class Driver:
    def __init__(self, directory: Path, heap_mb: int, seconds: int):
        self._log = directory / f"jvm-{id(self):x}.log"
        self._seconds = seconds
        self._process = None
        home = os.environ.get("JAVA_HOME")
        self._command = [
            f"{home}/bin/java" if home else "java",
            f"-Xms{heap_mb}m",
            f"-Xmx{heap_mb}m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:ReservedCodeCacheSize=256m",
            "-XX:-OmitStackTraceInFastThrow",
            # Either error ends the JVM where it is thrown, so that catching it hides nothing.
            "-XX:+ExitOnOutOfMemoryError",
            "-XX:+UnlockDiagnosticVMOptions",
            "-XX:AbortVMOnException=java.lang.StackOverflowError",
            "-XX:-CreateCoredumpOnCrash",
            f"-XX:ErrorFile={directory}/crash-%p.log",
            f"-Djava.io.tmpdir={directory}",
            *(f"--add-opens=java.base/java.{name}=ALL-UNNAMED" for name in ("lang", "nio", "util")),
            "io.sinter.differential.Driver",
        ]

    def call(self, verb: str, **arguments):
        if self._process is None:
            with self._log.open("w") as log:
                self._process = subprocess.Popen(
                    self._command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log
                )
        self._process.stdin.write(json.dumps({"verb": verb, **arguments}).encode() + b"\n")
        self._process.stdin.flush()
        if not select.select([self._process.stdout], [], [], self._seconds)[0]:
            self.close()
            raise DriverDiedError(f"no answer in {self._seconds} s")
        line = self._process.stdout.readline()
        if not line.startswith(b"{"):
            raise DriverDiedError(self._last_words(line))
        reply = json.loads(line)
        if "error" in reply:
            raise RequestError(reply["error"])
        return reply["result"]

    def _last_words(self, first_line: bytes) -> str:
        try:
            rest = self._process.communicate(timeout=self._seconds)[0]
        except subprocess.TimeoutExpired:
            rest = b""
        self.close()
        said = (first_line + rest).decode(errors="replace") + self._log.read_text(errors="replace")
        if "debug_check_abort" in said:
            return "the JVM ended: java.lang.StackOverflowError"
        telling = [line for line in said.splitlines() if "Error" in line or "SIG" in line]
        return "the JVM ended: " + (" ".join(telling[:2]) or " ".join(said.split())[-300:])

    def close(self):
        if self._process is not None:
            self._process.kill()
            self._process.wait()
            self._process = None
