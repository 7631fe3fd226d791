"""Chooses one corruption for a Parquet file or a deletion vector."""

import contextlib
from dataclasses import dataclass
from random import Random

from corruption import footers, noise, pages
from corruption.parquet import ParquetFile
from differential import puffin


@dataclass(frozen=True)
class Damage:
    """entry: how the manifest lists the corrupt file."""

    kind: str
    description: str
    data: bytes
    entry: dict


def _blind(random: Random, data: bytes, entry: dict) -> Damage:
    kind, changed = random.choice(noise.KINDS), bytearray(data)
    said = kind(random, changed)
    size = random.choice((len(data), len(changed)))
    return Damage(kind.__name__, said, bytes(changed), {**entry, "size": size})


def parquet(random: Random, data: bytes, entry: dict) -> Damage:
    roll = random.random()
    if roll < 0.25:
        return _blind(random, data, entry)
    if roll < 0.26:
        changed = bytearray(data)
        said = noise.lie_at(random, changed, len(data) - 8, 4)
        return Damage("footer_length", said, bytes(changed), entry)
    file = ParquetFile(data)
    if roll < 0.5:
        kind = footers.deep_schema if roll < 0.275 else random.choice(footers.KINDS)
        said = kind(random, file)
    else:
        kind, said = _page(random, file)
    changed = file.to_bytes()
    return Damage(kind.__name__, said, changed, {**entry, "size": len(changed)})


def _page(random: Random, file: ParquetFile):
    candidates = file.pages()
    while True:
        kind = random.choice(pages.KINDS)
        for page in random.sample(candidates, min(20, len(candidates))):
            if said := kind(random, page):
                file.replace(page)
                return kind, f"in the page at {page.start}, {said}"


def vector(random: Random, data: bytes, entry: dict) -> Damage:
    roll = random.random()
    blob = bytearray(data[entry["offset"] :][: entry["length"]])
    if roll < 0.15:
        return _blind(random, data, entry)
    if roll < 0.25:
        key = random.choice(("offset", "length", "rows"))
        number = noise.lie(random, entry[key]) % 2**31
        return Damage("entry", f"its {key} is {number}", data, {**entry, key: number})
    if roll < 0.35:
        kind = "frame"
        said = noise.lie_at(random, blob, random.choice((0, 4, len(blob) - 4)), 4, "big")
    else:
        kind, bitmaps = "bitmap", blob[8:-4]
        # The count of bitmaps, the first key, the cookie, and then the counts of containers,
        # values and runs in either of Roaring's two layouts.
        places = ((0, 8), (8, 4), (12, 2), (14, 2), (16, 4), (17, 2), (19, 2), (21, 2), (22, 2))
        if random.random() < 0.6:
            said = noise.lie_at(random, bitmaps, *random.choice(places))
        else:
            said = random.choice(noise.KINDS)(random, bitmaps)
        blob = puffin.frame(bytes(bitmaps))
    rows = entry["rows"]
    if len(blob) < 200 and random.random() < 0.7:
        with contextlib.suppress(ValueError):
            rows = len(puffin.decode(bytes(blob)))
    changed = puffin.file(bytes(blob), entry["target"], rows)
    listed = {**entry, "size": len(changed), "length": len(blob), "rows": rows}
    return Damage(kind, said, changed, listed)
