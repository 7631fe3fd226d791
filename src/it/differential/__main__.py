import shutil
import sys
from contextlib import closing

from differential.case import Case
from differential.driver import Driver
from differential.seeds import Outcome, Seeds


def main() -> int:
    seeds = Seeds(passing=("right", "set aside"), failing=("wrong", "crashed"))
    with closing(Driver(seeds.directory, heap_mb=1024, seconds=120)) as driver:

        def play(seed: int) -> Outcome:
            location = seeds.directory / str(seed)
            outcome = Case(seed, driver, location, seeds.say).play()
            if not seeds.alone:
                shutil.rmtree(location)
            return outcome

        return seeds.play(play)


sys.exit(main())
