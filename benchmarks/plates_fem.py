"""Plates with a rigidity of 1 in scikit-fem's Argyris elements.

Like Biritz, it makes no use of symmetry. Each plate has several meshes to choose the best from.
"""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy.sparse
import scipy.sparse.linalg
import scipy.spatial
import skfem
from numpy.typing import NDArray

Array = NDArray[np.float64]
Meshes = dict[str, skfem.Mesh]

# It warns whenever it copies the arrays of a large mesh.
logging.getLogger("skfem").setLevel(logging.ERROR)

POWERS = [(i, j) for i in range(6) for j in range(6 - i)]
# The derivatives that a vertex has for its unknowns.
PARTIALS = [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)]

SLAB_PINS = [(0.5 + 6 * i, 0.5 + 6 * j) for i in range(4) for j in range(3)]
OPENING_X, OPENING_Y = (8, 11), (2, 4.5)
# The stadium's straight edges end at this x, and its round ends have this radius.
HALF = 0.5


def monomials(offsets: Array) -> Array:
    """By partial derivative, triangle, point and power."""
    rising = np.cumprod([np.ones_like(offsets), *[offsets] * 5], axis=0)
    table = np.zeros((len(PARTIALS), len(POWERS), *offsets[0].shape))
    for row, (in_x, in_y) in enumerate(PARTIALS):
        for column, (i, j) in enumerate(POWERS):
            if factor := math.perm(i, in_x) * math.perm(j, in_y):
                table[row, column] = factor * rising[i - in_x, 0] * rising[j - in_y, 1]
    return np.moveaxis(table, 1, -1)


class LocalArgyris(skfem.ElementTriArgyris):  # type: ignore[misc]
    """The same element, in each triangle's own coordinates.

    scikit-fem's is several times slower, and loses all digits in small triangles off the origin.
    """

    table: Array | None = None

    def gbasis(self, mapping: Any, X: Array, i: int, tind: Any = None) -> Any:
        if self.table is None:
            self.table = self.tabulate(mapping.mesh, mapping.F(X))
        u, u_x, u_y, u_xx, u_xy, u_yy = self.table[i]
        hessian = np.array([[u_xx, u_xy], [u_xy, u_yy]])
        return (skfem.DiscreteField(u, grad=np.array([u_x, u_y]), hess=hessian),)

    @staticmethod
    def tabulate(mesh: skfem.Mesh, points: Array) -> Array:
        origin = mesh.p[:, mesh.t[0], None]
        at_vertices = monomials(mesh.p[:, mesh.t.T] - origin)
        start, end = np.moveaxis(mesh.p[:, mesh.facets[:, mesh.t2f.T]], 1, 0)
        along = ((end - start) / np.hypot(*(end - start)))[..., None]
        at_middles = monomials((start + end) / 2 - origin)
        slopes = at_middles[1] * along[1] - at_middles[2] * along[0]
        values = at_vertices.transpose(1, 2, 0, 3).reshape(mesh.nelements, -1, len(POWERS))
        shapes = np.linalg.inv(np.concatenate([values, slopes], axis=1))
        return np.ascontiguousarray(np.moveaxis(monomials(points - origin) @ shapes, -1, 0))


def halved(mesh: skfem.MeshTri, points: list[tuple[float, float]], times: int) -> skfem.MeshTri:
    """The elements at these vertices are halved again and again."""
    for _ in range(times):
        is_named = scipy.spatial.distance.cdist(mesh.p.T, points).min(axis=1) < 1e-13
        mesh = mesh.refined(np.flatnonzero(is_named[mesh.t].any(axis=0)))
    return mesh


def graded(mesh: skfem.MeshTri, points: Any, size: float, power: float) -> skfem.MeshTri:
    """No element is longer than `size` times this power of its distance from the points."""
    while True:
        vertices = mesh.p[:, mesh.t]
        distances = scipy.spatial.distance.cdist(vertices.mean(axis=1).T, points).min(axis=1)
        lengths = np.hypot(*(vertices - np.roll(vertices, 1, axis=1))).max(axis=0)
        too_long = np.flatnonzero(lengths > size * distances**power)
        if len(too_long) == 0:
            return mesh
        mesh = mesh.refined(too_long)


def square_meshes() -> Meshes:
    meshes = {f"crossed, refined {n}": skfem.MeshTri.init_symmetric().refined(n) for n in (2, 3)}
    for cells in (8, 10, 12, 14, 20, 28, 36, 44):
        even = np.linspace(0, 1, cells + 1)
        crowded = (even + (1 - np.cos(np.pi * even)) / 2) / 2
        meshes[f"{cells} by {cells}"] = skfem.MeshTri.init_tensor(even, even)
        meshes[f"{cells} by {cells}, graded"] = skfem.MeshTri.init_tensor(crowded, crowded)
    return meshes


def l_shape_meshes() -> Meshes:
    # Mirrored, so that it lacks the lower right quadrant.
    coarse = skfem.MeshTri.init_lshaped().scaled((1, -1))
    return {
        f"refined {n}, halved {times} at the corner": halved(coarse.refined(n), [(0, 0)], times)
        for n in (1, 2, 3)
        for times in (24, 28, 32)
    }


def slab_meshes() -> Meshes:
    coarse = skfem.MeshTri.init_tensor(
        np.array([0, 0.5, 3.5, 6.5, 8, 11, 12.5, 15.5, 18.5, 19]),
        np.array([0, 0.5, 2, 3.5, 4.5, 6.5, 9.5, 12.5, 13]),
    )
    x, y = coarse.p[:, coarse.t].mean(axis=1)
    in_opening = (np.clip(x, *OPENING_X) == x) & (np.clip(y, *OPENING_Y) == y)
    coarse = coarse.remove_elements(np.flatnonzero(in_opening))
    corners = [(float(x), float(y)) for x in OPENING_X for y in OPENING_Y]
    singular = SLAB_PINS + corners
    return {
        f"sides of {size}·r^{power}": graded(coarse, singular, size, power)
        for size, power in [(1.1, 0.83), (1, 0.8), (1, 0.83), (0.85, 0.8), (0.7, 0.8), (0.5, 0.8)]
    }


def stadium_normals(points: Array) -> Array:
    offsets = points - np.array([np.clip(points[0], -HALF, HALF), np.zeros_like(points[0])])
    normals: Array = offsets / np.hypot(*offsets)
    return normals


def on_stadium(mesh: skfem.Mesh) -> skfem.Mesh:
    """With the nodes of its boundary moved onto the true one."""
    nodes = skfem.Basis(mesh, mesh.elem()).get_dofs().all()
    points = mesh.doflocs.copy()
    normals = stadium_normals(points[:, nodes])
    points[:, nodes] = HALF * normals + np.outer([1, 0], np.clip(points[0, nodes], -HALF, HALF))
    return replace(mesh, doflocs=points)


def stadium_mesh(rings: int, times: int) -> skfem.Mesh:
    """Of curved triangles, which are halved where the curvature jumps."""
    spine = np.linspace(-HALF, HALF, 2 * rings + 1)
    points = [(x, y) for x in spine for y in spine]
    for ring in range(1, rings + 1):
        for angle in np.linspace(0, np.pi, 3 * ring + 1)[1:-1]:
            x, y = HALF * ring / rings * np.array([np.sin(angle), np.cos(angle)])
            points += [(HALF + x, y), (-HALF - x, y)]
    mesh = skfem.MeshTri(np.array(points).T, scipy.spatial.Delaunay(points).simplices.T)
    joints = [(x, y) for x in (-HALF, HALF) for y in (-HALF, HALF)]
    for _ in range(times):
        mesh = on_stadium(halved(mesh, joints, 1))
    return on_stadium(skfem.MeshTri2.from_mesh(mesh))


def stadium_meshes() -> Meshes:
    return {
        f"{rings} rings, halved {times} at the joints": stadium_mesh(rings, times)
        for rings in (3, 4, 6, 8, 12, 16)
        for times in (4, 6, 8)
    }


def all_but(basis: skfem.Basis, held: Any) -> scipy.sparse.csc_array:
    return scipy.sparse.eye_array(basis.N, format="csc")[:, basis.complement_dofs(held)]


def on_straight_edges(basis: skfem.Basis, across: list[str]) -> scipy.sparse.csc_array:
    """The edges run along the axes, so each condition fixes whole unknowns."""
    mesh = basis.mesh
    facets = mesh.boundary_facets()
    ends = mesh.p[:, mesh.facets[:, facets]]
    is_level = ends[1, 0] == ends[1, 1]
    level = basis.get_dofs(facets[is_level]).all(["u", "u_x", "u_xx", *across])
    upright = basis.get_dofs(facets[~is_level]).all(["u", "u_y", "u_yy", *across])
    return all_but(basis, np.union1d(level, upright))


def clamped(basis: skfem.Basis) -> scipy.sparse.csc_array:
    return on_straight_edges(basis, ["u_x", "u_y", "u_xy", "u_n"])


def simply_supported(basis: skfem.Basis) -> scipy.sparse.csc_array:
    return on_straight_edges(basis, [])


def value_at(basis: skfem.Basis, points: Any) -> Any:
    """The unknown of the deflection at each of these vertices."""
    vertices = basis.mesh.p[:, : basis.mesh.nvertices].T
    return basis.nodal_dofs[0, scipy.spatial.distance.cdist(points, vertices).argmin(axis=1)]


def on_pins(basis: skfem.Basis) -> scipy.sparse.csc_array:
    return all_but(basis, value_at(basis, SLAB_PINS))


def on_stadium_edge(basis: skfem.Basis) -> scipy.sparse.csc_array:
    """At each of its vertices, u and its first two derivatives along the true curve are 0."""
    vertices = basis.mesh.boundary_nodes()
    points = basis.mesh.p[:, vertices]
    x, y = stadium_normals(points)
    curvature = np.heaviside(np.round(np.abs(points[0]) - HALF, 12), 0.5) / HALF
    zero = np.zeros_like(x)
    motions = [
        [zero, x, y, curvature * y * y, -curvature * x * y, curvature * x * x],
        [zero, zero, zero, x * x, x * y, y * y],
        [zero, zero, zero, -2 * x * y, x * x - y * y, 2 * x * y],
    ]
    unknowns = basis.nodal_dofs[:, vertices]
    places = (unknowns.ravel(), np.tile(np.arange(len(x)), len(PARTIALS)))
    blocks = [
        scipy.sparse.csc_array((np.ravel(motion), places), (basis.N, len(x))) for motion in motions
    ]
    return scipy.sparse.hstack([all_but(basis, unknowns.ravel()), *blocks], format="csc")


@dataclass
class Plate:
    # Gives a column of unknowns for each motion that the supports allow.
    motions: Callable[[skfem.Basis], scipy.sparse.csc_array]
    # Of 0, which is quicker, where it makes no difference.
    poisson_ratio: float = 0

    def stiffness(self, basis: skfem.Basis, motions: scipy.sparse.csc_array) -> tuple[Any, Any]:
        """The matrix and its factorisation."""

        def bending(u: Any, v: Any, _: Any) -> Any:
            energy = np.einsum("ij...,ij...", u.hess, v.hess)
            if self.poisson_ratio == 0:
                return energy
            return energy + self.poisson_ratio * (np.trace(u.hess) * np.trace(v.hess) - energy)

        matrix = (motions.T @ skfem.BilinearForm(bending).assemble(basis) @ motions).tocsc()
        options = {"SymmetricMode": True}
        return matrix, scipy.sparse.linalg.splu(matrix, "MMD_AT_PLUS_A", 0, options=options)

    def deflection(self, mesh: skfem.Mesh, element: skfem.Element, at: list[float]) -> Array:
        """Under a unit load, at a vertex of the mesh."""
        # Order 6 integrates the products of cubic curvatures exactly, and faster than the default.
        basis = skfem.Basis(mesh, element, intorder=6)
        motions = self.motions(basis)
        load = skfem.LinearForm(lambda v, _: v).assemble(basis)
        solution = motions @ self.stiffness(basis, motions)[1].solve(motions.T @ load)
        return np.array(solution[value_at(basis, [at])])

    def frequencies(self, mesh: skfem.Mesh, element: skfem.Element, count: int) -> Array:
        """The lowest, for a unit mass."""
        basis = skfem.Basis(mesh, element, intorder=8)
        motions = self.motions(basis)
        stiffness, factors = self.stiffness(basis, motions)
        mass = motions.T @ skfem.BilinearForm(lambda u, v, _: u * v).assemble(basis) @ motions
        inverse = scipy.sparse.linalg.LinearOperator(stiffness.shape, factors.solve, dtype=float)
        squares = scipy.sparse.linalg.eigsh(
            stiffness, count, mass, sigma=0, OPinv=inverse, tol=1e-8, return_eigenvectors=False
        )
        return np.array(np.sqrt(np.sort(squares)) / (2 * np.pi))
