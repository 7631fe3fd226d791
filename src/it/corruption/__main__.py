import functools
import sys
from contextlib import closing
from random import Random

from corruption import fixtures
from corruption.trial import NAMED, Trial
from corruption.witness import Witnesses
from differential.driver import Driver
from differential.seeds import Seeds

_SEEDS_PER_TABLE = 40


def main() -> int:
    seeds = Seeds(passing=("read", *NAMED), failing=("wrong", "crashed"))
    with (
        closing(Driver(seeds.directory, heap_mb=256, seconds=30)) as driver,
        closing(Witnesses(seeds.directory)) as witnesses,
    ):

        @functools.lru_cache(maxsize=1)
        def trial(number: int) -> Trial:
            kind = fixtures.KINDS[number % len(fixtures.KINDS)]
            fixture = kind(Random(f"table {number}"), driver, seeds.directory / str(number))
            return Trial(fixture, witnesses, seeds.say)

        return seeds.play(lambda seed: trial(seed // _SEEDS_PER_TABLE).play(Random(seed)))


sys.exit(main())
