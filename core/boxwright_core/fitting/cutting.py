"""Cutting an object free of what it touches, where the contact is narrowest."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve
from scipy.spatial import KDTree

from boxwright_core.arrays import Floats
from boxwright_core.fitting.classes import size_misfit
from boxwright_core.fitting.shapes import thinned

NODES, NEIGHBOURS = 1500, 8
FINEST = 0.03
REACH = 4
"""Nothing farther than this many times the expected size is tried."""
LEAK = 1e-3
"""The share of the heat that is lost at each step, which keeps it near the click."""
CLEAN_CUT = 0.008
"""A cut through less than this share of the links is as good as none."""


class Prior(NamedTuple):
    size: Floats
    weight: float


def cut_free(xyz: Floats, point: Floats, prior: Prior) -> Floats:
    """The part round the point that has the fewest links to the rest, for a plausible size.

    Heat spreads from the point and is held up at necks, so the parts to try are the hottest
    points: Andersen, Chung and Lang's sweep cut.
    """
    xyz = xyz[np.linalg.norm(xyz - point, axis=1) < REACH * prior.size.max()]
    nodes = xyz[thinned(xyz, FINEST, NODES)[0]]
    if len(nodes) <= 2 * NEIGHBOURS:
        return np.asarray(xyz)
    tree = KDTree(nodes)
    links = _links(tree)
    degrees, source = links.sum(axis=1), np.arange(len(nodes)) == tree.query(point)[1]
    heat = spsolve((sparse.diags_array(degrees * (1 + LEAK)) - links).tocsc(), source * 1.0)
    order = np.argsort(-heat, kind="stable")
    volumes = degrees[order].cumsum()
    cuts = volumes - 2 * sparse.tril(links[order][:, order]).sum(axis=1).cumsum()
    extents = np.maximum.accumulate(nodes[order]) - np.minimum.accumulate(nodes[order])
    costs = np.log(cuts / volumes + CLEAN_CUT) + prior.weight * size_misfit(extents, prior.size)
    return np.asarray(xyz[heat[tree.query(xyz)[1]] >= heat[order[costs.argmin()]]])


def _links(tree: KDTree) -> sparse.csr_array:
    """Symmetric, and weaker the longer they are."""
    lengths, ends = tree.query(tree.data, list(range(2, NEIGHBOURS + 2)))
    weights = np.exp(-2 * np.square(lengths / np.median(lengths))).clip(1e-6)
    starts = np.arange(tree.n).repeat(NEIGHBOURS)
    links = sparse.csr_array((weights.ravel(), (starts, ends.ravel())), (tree.n, tree.n))
    return sparse.csr_array(links + links.T)
