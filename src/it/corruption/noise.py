"""Damage that knows nothing of the format. Each function changes the bytes, and says how."""

from random import Random

HUGE = (1 << 24, 300 << 20, 1 << 30, 2**31 - 9, 2**31 - 1)


def lie(random: Random, truth: int, bits: int = 32) -> int:
    """Another number of that width: near the truth, small, huge or negative."""
    edges = (-1, -(2 ** (bits - 1)), 2 ** (bits - 1) - 1, 2 ** (bits // 2))
    near = (truth + 1, truth - 1, truth * 2, truth // 2, truth + random.randint(-40, 40))
    pool = random.choice((edges, near, near, range(10), HUGE))
    number = (random.choice(pool) + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)
    return lie(random, truth, bits) if number == truth else number


def lie_at(random: Random, data: bytearray, at: int, size: int, order: str = "little") -> str:
    truth = int.from_bytes(data[at : at + size], order, signed=True)
    number = lie(random, truth, 8 * size)
    data[at : at + size] = number.to_bytes(size, order, signed=True)
    return f"{truth} at {at} is now {number}"


def bit_flips(random: Random, data: bytearray) -> str:
    places = random.sample(range(8 * len(data)), random.choice((1, 1, 1, 2, 8)))
    for place in places:
        data[place >> 3] ^= 1 << (place & 7)
    return f"flipped bits {places}"


def overwritten_range(random: Random, data: bytearray) -> str:
    at = random.randrange(len(data))
    size = min(len(data) - at, random.choice((1, 2, 4, 8, 64, 512)))
    other = random.randint(0, len(data) - size)
    fills = (bytes(size), b"\xff" * size, random.randbytes(size), data[other : other + size])
    data[at : at + size] = random.choice(fills)
    return f"overwrote {size} bytes at {at}"


def truncation(random: Random, data: bytearray) -> str:
    at = random.randrange(len(data))
    size = random.choice((len(data), len(data), 1, 64))
    del data[at : at + size]
    return f"cut up to {size} bytes at {at}"


KINDS = (bit_flips, bit_flips, overwritten_range, truncation)
