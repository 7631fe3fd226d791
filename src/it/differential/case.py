"""One seed: a history, then Sinter's commands, with a check after each."""

from collections.abc import Callable
from pathlib import Path
from random import Random

from differential import predicates
from differential.check import Check
from differential.driver import Driver, DriverDiedError
from differential.history import History
from differential.reader import WrongError
from differential.seeds import Outcome


class _CrashError(Exception):
    pass


class Case:
    def __init__(self, seed: int, driver: Driver, location: Path, say: Callable[[str], None]):
        self._random = Random(seed)
        self._say = say
        self._history = History(self._random, driver, location, say)
        self._table = self._history.table
        self._reasons: set[str] = set()

    def play(self) -> Outcome:
        random, group = self._random, self._history.writers[0]
        self._history.play()
        self._configure()
        self._check = Check(self._history)
        steps = [random.choice((self._pack, self._pack, self._sort))]
        for step, share in ((self._delete, 0.5), (self._compact, 0.3)):
            if random.random() < share:
                steps.insert(0, step)
        if random.random() < 0.15:
            steps += [self._delete, random.choice((self._pack, self._sort))]
        try:
            for step in steps:
                step()
        except WrongError as error:
            return Outcome(group, "wrong", f"{step.__name__[1:]}: {error}")
        except (_CrashError, DriverDiedError) as error:
            return Outcome(group, "crashed", f"{step.__name__[1:]}: {error}")
        if self._reasons:
            return Outcome(group, "set aside", min(self._reasons))
        return Outcome(group, "right")

    def _configure(self):
        random = self._random
        properties = {
            "write.parquet.compression-codec": random.choice(
                ("zstd", "zstd", "gzip", "snappy", "lz4", "uncompressed")
            )
        }
        for key, value in (
            ("write.parquet.page-row-limit", 7),
            ("write.parquet.row-group-size-bytes", 4000),
            ("write.parquet.dict-size-bytes", 64),
            ("write.metadata.metrics.default", "full"),
        ):
            if random.random() < 0.2:
                properties[key] = str(value)
        paths = list(self._history.schema.paths())
        self._sort_keys = random.sample(paths, min(len(paths), random.randint(1, 3)))
        order = [
            {
                "source-id": path[-1].id,
                "transform": "identity",
                "direction": random.choice(("asc", "desc")),
                "null-order": random.choice(("nulls-first", "nulls-last")),
            }
            for path in self._sort_keys
        ]
        self._say(f"properties {properties}, sort order {order}")
        self._table.alter(properties, order or None)

    def _compact(self):
        strategy = self._random.choice(("auto", "rewrite-deletes", "rewrite-data"))
        self._ask("compact", {"strategy": strategy})

    def _pack(self):
        self._rewrite_all("optimize")

    def _sort(self):
        if not self._sort_keys:
            self._pack()
        elif self._random.random() < 0.6:
            self._rewrite_all("optimize sort")
        else:
            names = ", ".join(map(predicates.column_name, self._sort_keys))
            self._rewrite_all(f"optimize zorder by ({names})")

    def _rewrite_all(self, request: str):
        options = {"rewrite-all": "true"}
        if self._random.random() < 0.15:
            options["target-file-size-bytes"] = "20kb"
        if left := self._ask(request, options):
            unsupported = self._table.call("unsupported", options=self._history.options)
            for message in unsupported.values():
                self._set_aside(message)
            if left - unsupported.keys():
                raise WrongError("it left a file alone, and did not say why")

    def _ask(self, request: str, options: dict) -> set[str]:
        """Returns the writers' files that are still live, and that no error names."""
        options |= self._history.options
        reply = self._table.call("compact", request=request, options=options)
        self._say(f"{request} {options}: {reply or 'done'}")
        left = self._check.rows()
        self._is_refusal(reply)
        return {path for path in left if path not in reply.get("message", "")}

    def _delete(self):
        files = self._history.files
        drawn = predicates.draw(self._random, self._history.schema, files)
        if drawn is None:
            return
        where, test = drawn
        reply = self._table.call("delete", where=where)
        self._say(f"delete where {where}: {reply}")
        if not self._is_refusal(reply):
            hits = [(file, pos) for file in files for pos, row in file.live() if test(file, row)]
            for file, pos in hits:
                file.dead.add(pos)
            if reply["rows"] != len(hits):
                raise WrongError(
                    f"it matched other rows\n{reply['rows']}, not {len(hits)}: {where}"
                )
        self._check.rows()

    def _is_refusal(self, reply: dict) -> bool:
        if reply.get("code") == "unsupported-file":
            self._set_aside(reply["message"])
        elif "code" in reply:
            raise _CrashError(f"{reply['code']}: {reply['message']}")
        return "code" in reply

    def _set_aside(self, message: str):
        """The message must name a file that the model too would set aside."""
        named = [file for file in self._history.files if file.path in message]
        reasons = [file.obstacle(self._history.schema) for file in named]
        if not named or not all(reasons):
            raise WrongError(f"needlessly set aside: {message}")
        self._reasons.update(reasons)
