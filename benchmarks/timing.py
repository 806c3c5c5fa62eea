"""Timing rivals in turns, so that whatever disturbs one disturbs all."""

import statistics
import time

import torch


def in_turns(rivals, inputs, rounds):
    """The median milliseconds of each named function over `inputs`, after one to warm up."""
    times = {name: [] for name in rivals}
    for run in rivals.values():
        run(inputs[0])
    for _ in range(rounds):
        for given in inputs:
            for name, run in rivals.items():
                time.sleep(0.02)  # the last rival's threads stop spinning
                start = time.perf_counter()
                run(given)
                if torch.cuda.is_available():
                    torch.cuda.synchronize()
                times[name].append(1000 * (time.perf_counter() - start))
    return {name: statistics.median(values) for name, values in times.items()}


def print_ratios(rows, cases, rounds):
    """Each row is the work, the peer's name, Boxwright's way and the peer's."""
    print("| Work | Boxwright, ms | Peer | Peer, ms | Ratio |\n|---|--:|---|--:|--:|")
    for work, peer, ours, theirs in rows:
        mine, other = in_turns({"ours": ours, peer: theirs}, cases, rounds).values()
        print(f"| {work} | {mine:.2f} | {peer} | {other:.2f} | {other / mine:.1f} |", flush=True)
