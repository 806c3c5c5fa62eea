"""Following links backwards: all that led to one item."""

from dataclasses import dataclass

import numpy as np

from boxwright_core.arrays import Floats, Ints
from boxwright_core.trace import SCENE, Links, Stage, Trace

RIVAL, BYSTANDER, FAINTEST = 0.45, 0.3, 0.06


@dataclass(frozen=True, eq=False)
class Ancestry:
    strengths: dict[str, Floats]
    """By stage, for each item: 1 on the direct line, less beside it, and 0 for a stranger."""
    scene_rows: Ints


def ancestry(trace: Trace, key: str, rows: Ints) -> Ancestry:
    """A stage that no link leads to has those items lit that were made of the ancestors."""
    strengths: dict[str, Floats] = {stage.key: np.zeros(len(stage.items)) for stage in trace.stages}
    strengths[key][rows] = 1
    scene_rows, rivals = [np.empty(0, int)], []
    for stage in reversed(trace.stages):
        for links in stage.links if strengths[stage.key].any() else ():
            pairs, flows = lit_pairs(links, strengths[stage.key])
            if links.source == SCENE:
                scene_rows.append(pairs[flows >= RIVAL, 1])
            elif _holds_rivals(links, stage):
                rivals.append((links.source, pairs[:, 1]))
            else:
                np.maximum.at(strengths[links.source], pairs[:, 1], flows)
    for source, losers in rivals:
        strengths[source][losers] = strengths[source][losers].clip(RIVAL)
    for stage in trace.stages:
        if not strengths[stage.key].any() and stage.links and stage.links[0].source != SCENE:
            items, sources = stage.links[0].pairs.T
            strengths[stage.key][items[strengths[stage.links[0].source][sources] > 0]] = BYSTANDER
    return Ancestry(strengths, np.unique(np.concatenate(scene_rows)))


def lit_pairs(links: Links, strengths: Floats) -> tuple[Ints, Floats]:
    """Those of lit items, and how strongly each is lit. The heaviest link passes on all."""
    least = 0 if links.weights is None else strengths.max(initial=0) * 0.99
    lit = np.flatnonzero((strengths > least).take(links.pairs[:, 0]))
    flows = strengths[links.pairs[lit, 0]]
    if links.weights is not None and len(lit):
        flows = flows * links.weights[lit] / links.weights[lit].max()
    return links.pairs[lit[flows > FAINTEST]], flows[flows > FAINTEST]


def _holds_rivals(links: Links, stage: Stage) -> bool:
    """What is grouped beside the one that is picked from a stage has lost to it."""
    picked = stage.link("picked")
    return links.kind == "grouped" and picked is not None and picked.source == links.source
