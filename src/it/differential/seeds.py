"""Plays a range of seeds, and reports how they ended."""

import contextlib
import fcntl
import itertools
import os
import re
import shutil
import sys
import time
import traceback
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Outcome:
    """Outcomes are told apart by the first line of their detail."""

    group: str
    name: str
    detail: str = ""


class Seeds:
    def __init__(self, passing: tuple[str, ...], failing: tuple[str, ...]):
        arguments = sys.argv[1:]
        if len(arguments) not in (1, 2) or not all(map(str.isdecimal, arguments)):
            sys.exit("Usage: run [FIRST [LAST]], where both are seeds from 0 up")
        self._range = range(int(arguments[0]), int(arguments[-1]) + 1)
        if not self._range:
            sys.exit("The last seed must not be below the first")
        self._passing, self._failing = passing, failing
        self._outcomes: dict[int, Outcome] = {}
        self.alone = len(self._range) == 1
        self.directory = self._claim_directory()

    def _claim_directory(self) -> Path:
        """The same one each time if it is free, as a position delete file has its path in it."""
        for number in itertools.count():
            directory = Path(__file__).parent / f"target/work-{number}"
            self._lock = directory.with_suffix(".lock").open("w")
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir()
        return directory

    def say(self, text: str):
        if self.alone:
            print(text)

    def play(self, case: Callable[[int], Outcome]) -> int:
        """Returns the exit status."""
        started = time.monotonic()
        try:
            for seed in self._range:
                self._outcomes[seed] = self._one(case, seed)
        finally:
            if self.alone:
                print(f"The files are in {self.directory}")
            else:
                shutil.rmtree(self.directory)
        self._report()
        failed = sum(each.name not in self._passing for each in self._outcomes.values())
        print(
            f"{'FAILED' if failed else 'PASSED'}: {failed} of {len(self._range)} cases failed,"
            f" in {time.monotonic() - started:.0f} s"
        )
        return int(failed > 0)

    def _one(self, case: Callable[[int], Outcome], seed: int) -> Outcome:
        try:
            outcome = case(seed)
        except Exception as error:
            self.say(traceback.format_exc())
            outcome = Outcome("", "not played", f"{type(error).__name__}: {str(error)[:500]}")
        if outcome.name not in self._passing or self.alone:
            print(f"seed {seed}: {outcome.name}: {outcome.detail}", flush=True)
        return outcome

    def _report(self):
        counts = Counter((each.group, each.name) for each in self._outcomes.values())
        counts.update(("all", each.name) for each in self._outcomes.values())
        names = self._passing + self._failing
        print(f"\n{'':32}", *(f"{name:>{max(6, len(name))}}" for name in names), sep="  ")
        for group in [*sorted({group for group, _ in counts} - {"", "all"}), "all"]:
            cells = (f"{counts[group, name]:{max(6, len(name))}}" for name in names)
            print(f"{group:32}", *cells, sep="  ")
        print()
        alike = defaultdict(list)
        for seed, outcome in self._outcomes.items():
            if outcome.detail:
                first = outcome.detail.splitlines()[0]
                gist = re.sub(
                    r"-?\d+",
                    "N",
                    re.sub(rf"{re.escape(os.fspath(self.directory))}\S*", "FILE", first),
                )
                alike[outcome.name, gist[:200]].append(seed)
        for (name, gist), seeds in sorted(alike.items(), key=lambda e: (e[0][0], -len(e[1]))):
            print(f"{len(seeds)} {name}: {gist} (seeds {', '.join(map(str, seeds[:4]))})")
