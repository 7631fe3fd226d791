"""Compacts one table again and again, each time with another corruption of its victim."""

import os
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random

from corruption.fixtures import Fixture
from corruption.witness import Witnesses
from differential import reader
from differential.driver import DriverDiedError
from differential.schema import project
from differential.seeds import Outcome
from differential.table import deleted_positions

NAMED = ("unreadable-file", "damaged-table", "unsupported-file", "gate-rejected")
# The JVM ends when its heap or stack runs out. These are the shortages that Java code reports.
_SHORTAGES = ("direct buffer memory", "OutOfMemoryError", "Required array")


class Trial:
    def __init__(self, fixture: Fixture, witnesses: Witnesses, say: Callable[[str], None]):
        self._fixture = fixture
        self._table = fixture.table
        self._witnesses = witnesses
        self._say = say
        self._listed = None
        self._before_victim = self._with_victim = self._files()
        self._control = self._compact_sound_file()

    def _compact_sound_file(self) -> str | None:
        """An error proves nothing if the sound file gives one too."""
        fixture = self._fixture
        try:
            reply = self._compact(fixture.sound, fixture.entry)
            if reply or self._rows() != fixture.expected(fixture.content):
                return reply.get("message", "the rows differ")
        except (DriverDiedError, reader.WrongError) as error:
            return str(error)
        return None

    def play(self, random: Random) -> Outcome:
        self._say("\n".join(map(str, [self._fixture.entry["path"], *self._fixture.notes])))
        damage = self._fixture.damage(random)
        group = f"{self._fixture.name}: {damage.kind.replace('_', ' ')}"
        self._say(f"{group}: {damage.description}")
        if self._control:
            return Outcome(group, "wrong", f"the sound file fails: {self._control}")
        try:
            reply = self._compact(damage.data, damage.entry)
            name, detail = self._refusal(reply) if reply else self._judge(damage.entry)
        except DriverDiedError as error:
            name, detail = "crashed", f"{damage.kind}: {error}"
        except reader.WrongError as error:
            name, detail = "wrong", f"{damage.kind}: {error}"
        return Outcome(group, name, detail)

    def _compact(self, data: bytes, entry: dict) -> dict:
        Path(entry["path"]).write_bytes(data)
        if entry == self._listed:
            self._go_back(self._with_victim)
        else:
            self._go_back(self._before_victim)
            self._listed = None
            self._table.call("add", files=[entry])
            self._listed, self._with_victim = entry, self._files()
        reply = self._table.call("compact", request="optimize", options={"rewrite-all": "true"})
        self._say(f"optimize: {reply or 'done'}")
        return reply

    def _files(self) -> set[Path]:
        return set(self._table.location.glob("*/*"))

    def _go_back(self, files: set[Path]):
        for file in self._files() - files:
            file.unlink()
        metadata = self._table.location / "metadata"
        (metadata / ".version-hint.text.crc").unlink(missing_ok=True)
        (metadata / "version-hint.text").write_text(str(_versions(files)))

    def _refusal(self, reply: dict) -> tuple[str, str]:
        said = f"{reply['code']}: {reply['message']}"
        if reply["code"] not in NAMED or any(text in said for text in _SHORTAGES):
            return "crashed", said
        if _versions(self._files()) != _versions(self._with_victim):
            return "wrong", f"it committed, and then said {said}"
        return reply["code"], ""

    def _judge(self, entry: dict) -> tuple[str, str]:
        found, differences = self._rows(), []
        for witness, content in self._fixture.readings(self._witnesses, entry):
            expected = self._fixture.expected(content)
            if found == expected:
                return "read", f"the same rows as {witness}"
            differences.append((witness, _difference(expected, found)))
        raise reader.WrongError(
            f"other rows than {' and '.join(witness for witness, _ in differences)}\n"
            + "\n".join(f"{witness} has {rows}" for witness, rows in differences)
        )

    def _rows(self) -> Counter:
        schema, entries = self._fixture.schema, self._table.call("list")
        if any(entry["path"] == self._fixture.data_path for entry in entries):
            raise reader.WrongError("it left the file alone, and did not say why")
        found = Counter()
        # The victim may be left dangling, and is not to be read here.
        others = [e for e in entries if e["path"] != self._fixture.entry["path"]]
        for path, dead in deleted_positions(others).items():
            try:
                rows = enumerate(reader.read(path, schema))
            except (OSError, ValueError) as error:
                raise reader.WrongError(f"PyArrow cannot read a new file: {error}") from error
            found.update(project(schema, row, {}) for pos, row in rows if pos not in dead)
        return found


def _difference(expected: Counter, found: Counter) -> str:
    """The first row that only each has, from just before they part."""
    theirs, ours = repr([*(expected - found)][:1]), repr([*(found - expected)][:1])
    start = max(0, len(os.path.commonprefix([theirs, ours])) - 40)
    return f"{theirs[start:]:.200}, and Sinter {ours[start:]:.200}"


def _versions(files: set[Path]) -> int:
    return sum(file.name.endswith(".metadata.json") for file in files)
