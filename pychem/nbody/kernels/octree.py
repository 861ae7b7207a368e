"""A Barnes-Hut tree over stars in Morton order, in single precision.

Nodes are numbered breadth first, so that a node's children lie together and one vector tests them all.
Each small group of stars walks the tree once, and then shares one list of the masses that it must sum.
"""

from typing import NamedTuple

import numpy as np

from pychem.core import simd
from pychem.core.jit import helper, kernel, unsigned
from pychem.core.simd import at_most, load, maximum, minimum, multiply_add, store

WIDTH = 16  # Lanes of float32, and the most stars in a leaf.
GROUP = 128
BITS = 21


class Octree(NamedTuple):
    keys: np.ndarray
    #: Rows of x, y, z and mass, with a column for each star in order. Nodes have a row of squared opening radii too.
    stars: np.ndarray
    nodes: np.ndarray
    #: By node: its first star and the end of its stars; its first child and how many it has.
    links: np.ndarray
    box: np.ndarray
    groups: np.ndarray

    @classmethod
    def allocate(cls, n: int) -> "Octree":
        room = n + WIDTH  # Every inner node has two children or more, and at least WIDTH stars.
        stars, nodes = np.zeros((4, room), np.float32), np.zeros((5, 2 * room), np.float32)
        return cls(
            np.empty(n, np.int64),
            stars,
            nodes,
            np.empty((2 * room, 4), np.int32),
            np.empty((2 * room, 2, 3), np.float32),
            np.empty(n, np.int64),
        )


@kernel
def morton_keys(positions: np.ndarray, keys: np.ndarray) -> float:
    """Returns the side of the cube around the stars."""
    x0 = x1 = positions[0, 0]
    y0 = y1 = positions[0, 1]
    z0 = z1 = positions[0, 2]
    for star in range(len(keys)):
        x, y, z = positions[star, 0], positions[star, 1], positions[star, 2]
        x0, x1, y0, y1, z0, z1 = min(x0, x), max(x1, x), min(y0, y), max(y1, y), min(z0, z), max(z1, z)
    side = max(x1 - x0, y1 - y0, z1 - z0) or 1.0
    cells = (2**BITS - 1) / side
    for star in range(len(keys)):
        x, y, z = positions[star, 0] - x0, positions[star, 1] - y0, positions[star, 2] - z0
        keys[star] = (
            _spread(np.int64(x * cells)) << 2 | _spread(np.int64(y * cells)) << 1 | _spread(np.int64(z * cells))
        )
    return side


@helper
def _spread(bits: int) -> int:
    bits = (bits | bits << 32) & 0x1F00000000FFFF
    bits = (bits | bits << 16) & 0x1F0000FF0000FF
    bits = (bits | bits << 8) & 0x100F00F00F00F00F
    bits = (bits | bits << 4) & 0x10C30C30C30C30C3
    return (bits | bits << 2) & 0x1249249249249249


@kernel
def build(
    tree: Octree,
    positions: np.ndarray,
    masses: np.ndarray,
    keys: np.ndarray,
    order: np.ndarray,
    side: float,
    angle: float,
) -> int:
    """Lengths become shares of ``side``, from the middle star in the order. Returns the number of groups."""
    n, links, origin = len(order), tree.links, positions[order[len(order) // 2]]
    for k in range(n):
        star = unsigned(order[k])
        tree.keys[k], tree.stars[3, k] = keys[star], masses[star]
        for axis in range(3):
            tree.stars[axis, k] = (positions[star, axis] - origin[axis]) * (1 / side)

    links[0, 0], links[0, 1], tree.groups[0] = 0, n, 0
    node, n_nodes, n_groups = 0, 1, 1 if n <= GROUP else 0
    while node < n_nodes:
        first, end = links[node, 0], links[node, 1]
        links[node, 2] = n_nodes
        differing = tree.keys[first] ^ tree.keys[end - 1]
        if end - first > WIDTH and differing:
            shift = 3 * (BITS - 1)
            while not differing >> shift:
                shift -= 3
            while first < end:
                stop = _octant_end(tree.keys, first, end, shift)
                links[n_nodes, 0], links[n_nodes, 1] = first, stop
                if stop - first <= GROUP < end - links[node, 0]:
                    tree.groups[n_groups] = n_nodes
                    n_groups += 1
                first, n_nodes = stop, n_nodes + 1
        elif end - first > GROUP:  # Stars too close together for the keys to part.
            tree.groups[n_groups] = node
            n_groups += 1
        links[node, 3] = n_nodes - links[node, 2]
        node += 1
    for node in range(n_nodes - 1, -1, -1):
        _weigh(tree, node, angle)
    return n_groups


@helper
def _octant_end(keys: np.ndarray, first: int, end: int, shift: int) -> int:
    octant, size = keys[first] >> shift, end - first
    while size > 1:
        half = size >> 1
        first += half * (keys[unsigned(first + half)] >> shift == octant)
        size -= half
    return first + 1


@helper
def _weigh(tree: Octree, node: int, angle: float) -> None:
    """A node's mass, centre, box and opening radius, from its children's or its stars'."""
    links, is_leaf = tree.links[node], not tree.links[node, 3]
    parts = tree.stars if is_leaf else tree.nodes
    first, end = (links[0], links[1]) if is_leaf else (links[2], links[2] + links[3])
    mass = simd.splat(np.float32(0))
    for k in range(first, end, WIDTH):
        mass += simd.head(load(parts[3], k), end - k, 0.0)
    total, reach = simd.total(mass), 0.0
    for axis in range(3):
        moment, low, high = simd.like(mass, 0.0), simd.like(mass, np.inf), simd.like(mass, -np.inf)
        for k in range(first, end, WIDTH):
            place = load(parts[axis], k)
            moment += simd.head(place * load(parts[3], k), end - k, 0.0)
            low, high = (
                minimum(low, simd.head(place, end - k, np.inf)),
                maximum(high, simd.head(place, end - k, -np.inf)),
            )
        least, most = simd.least(low), simd.greatest(high)
        for child in range(links[2], links[2] + links[3]):
            least, most = min(least, tree.box[child, 0, axis]), max(most, tree.box[child, 1, axis])
        centre = min(max(simd.total(moment) / total, least), most) if total else least
        tree.box[node, 0, axis], tree.box[node, 1, axis], tree.nodes[axis, node] = least, most, centre
        reach += max(centre - least, most - centre) ** 2
    tree.nodes[3, node], tree.nodes[4, node] = total, reach / angle**2


@kernel
def pull(
    tree: Octree,
    groups: np.ndarray,
    order: np.ndarray,
    softening: float,
    sources: np.ndarray,
    stack: np.ndarray,
    out: np.ndarray,
) -> None:
    """For the stars of these groups: the acceleration or, where ``out`` has one column, the potential."""
    squared_softening = np.float32(max(softening**2, 1e-24))
    for group in groups:
        count = _list_sources(tree, group, sources, stack)
        for k in range(tree.links[group, 0], tree.links[group, 1]):
            if out.shape[1] == 3:
                _acceleration(tree.stars, k, sources, count, squared_softening, out[order[k]])
            else:
                out[order[k], 0] = _potential(tree.stars, k, sources, count, squared_softening)


@helper
def _list_sources(tree: Octree, group: int, sources: np.ndarray, stack: np.ndarray) -> int:
    nodes, links, box = tree.nodes, tree.links, tree.box[group]
    stack[0], depth, count = 0, 1, 0
    while depth:
        depth -= 1
        link = links[unsigned(stack[depth])]
        if not link[3]:
            for k in range(link[0], link[1], WIDTH):
                for row in range(4):
                    store(sources[row], count + k - link[0], load(tree.stars[row], k))
            count += link[1] - link[0]
            continue
        squares = simd.splat(np.float32(0))
        for axis in range(3):
            centre = load(nodes[axis], link[2])
            gap = centre - minimum(maximum(centre, box[0, axis]), box[1, axis])
            squares = multiply_add(gap, gap, squares)
        near = at_most(squares, load(nodes[4], link[2]))
        # Each child is written to both lists, and kept in one: a branch here could not be predicted.
        for child in range(link[2], link[2] + link[3]):
            for row in range(4):
                sources[row, unsigned(count)] = nodes[row, unsigned(child)]
            stack[unsigned(depth)] = child
            depth, count, near = depth + (near & 1), count + (~near & 1), near >> 1
    for row in range(4):
        store(sources[row], count, simd.splat(np.float32(0)))
    return count


@helper
def _acceleration(
    stars: np.ndarray, k: int, sources: np.ndarray, count: int, squared_softening: float, out: np.ndarray
) -> None:
    x, y, z = stars[0, k], stars[1, k], stars[2, k]
    ax = ay = az = simd.splat(np.float32(0))
    for j in range(0, count, WIDTH):
        dx, dy, dz = load(sources[0], j) - x, load(sources[1], j) - y, load(sources[2], j) - z
        squared = multiply_add(dx, dx, multiply_add(dy, dy, multiply_add(dz, dz, squared_softening)))
        strength = load(sources[3], j) / (squared * simd.sqrt(squared))
        ax, ay, az = multiply_add(dx, strength, ax), multiply_add(dy, strength, ay), multiply_add(dz, strength, az)
    out[0], out[1], out[2] = simd.total(ax), simd.total(ay), simd.total(az)


@helper
def _potential(stars: np.ndarray, k: int, sources: np.ndarray, count: int, squared_softening: float) -> float:
    depth = simd.splat(np.float32(0))
    for j in range(0, count, WIDTH):
        dx, dy, dz = (
            load(sources[0], j) - stars[0, k],
            load(sources[1], j) - stars[1, k],
            load(sources[2], j) - stars[2, k],
        )
        squared = dx * dx + dy * dy + dz * dz
        is_other = minimum(squared * 1e30, 1.0)
        depth += is_other * load(sources[3], j) / simd.sqrt(squared + squared_softening)
    return -simd.total(depth)
