"""Damage sample files at random, and read them under caps on memory and time.

`python -m tests.scans.fuzz FOLDER ROUNDS [SEED]` ends with status 0 if each file was read or
refused. Otherwise the file at fault is the last one written in FOLDER.
"""

import faulthandler
import re
import resource
import sys
from contextlib import suppress
from pathlib import Path
from random import Random

from boxwright import BoxwrightError, read_scene
from tests.scans.samples import WRITERS, e57_content, e57_pages, write_sample

MOST_MEMORY, MOST_SECONDS = 3 * 2**30, 20
NUMBERS = [
    b"0",
    b"-1",
    b"1",
    b"2",
    b"255",
    b"65536",
    b"400000000",
    b"9" * 30,
    b"1e999",
    b"nan",
    b"",
]
WORDS = [b"\xff" * 4, b"\xff\xff\xff\x7f", bytes(4), b"\0\0\0\x10", b"\1", b"\x80", b"\n", b'"']


def damage(data, random):
    for _ in range(random.choice([1, 1, 2, 5])):
        # Headers come first and tables last.
        reach = min(len(data), random.choice([40, 600, len(data)]))
        at = random.choice([random.randint(0, reach), len(data) - random.randint(0, reach)])
        match random.randrange(5):
            case 0:
                data = data[:at] + random.randbytes(1) + data[at + 1 :]
            case 1 | 2:
                word = random.choice(WORDS)
                data = data[:at] + word + data[at + len(word) :]
            case 3:
                data = data[:at] + re.sub(rb"\d+", random.choice(NUMBERS), data[at:], count=1)
            case 4:
                data = data[:at] + data[max(at + random.randint(-40, 40), 0) :]
    return data


def fuzz(folder, rounds, seed=0):
    random = Random(seed)
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    for name in WRITERS:
        whole = (path := write_sample(folder, name, count=40)).read_bytes()
        for _ in range(rounds):
            if name.endswith(".e57"):  # with good checksums, or nothing gets past them
                path.write_bytes(e57_pages(damage(e57_content(whole), random)))
            else:
                path.write_bytes(damage(whole, random))
            faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)
            with suppress(BoxwrightError):
                read_scene(path)


if __name__ == "__main__":
    fuzz(Path(sys.argv[1]), *map(int, sys.argv[2:]))
