"""Kills a process that is saving two documents in turn, and prints what each kill left."""

import itertools
import json
import os
import random
import signal
import sys
import time
from pathlib import Path

from boxwright import Boxes
from boxwright_core.annotation.document import Document
from boxwright_core.annotation.store import DocumentStore

if __name__ == "__main__":
    store, dice, sizes = DocumentStore(Path(sys.argv[1])), random.Random(0), []
    documents = [Document().adding(Boxes([[1, 2, 3]] * n, [[1, 1, 1]] * n)) for n in (200, 300)]
    store.save(documents[0])
    for _ in range(int(sys.argv[2])):
        started, starting = os.pipe()
        if (child := os.fork()) == 0:
            os.write(starting, b".")
            for document in itertools.cycle(documents):
                store.save(document)
        os.read(started, 1)
        time.sleep(dice.uniform(0, 0.02))
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        os.close(started)
        os.close(starting)
        assert store.load() in documents
        sizes.append(len(store.saved.annotations))
    print(json.dumps(sizes))
