"""The clamped square and the simply supported L-shape in scikit-fem's Argyris elements.

Like Biritz, it makes no use of symmetry. Each plate has several meshes to choose the best from.
"""

import numpy as np
import skfem
from numpy.typing import NDArray
from skfem.helpers import dd, ddot


def square_meshes() -> dict[str, skfem.MeshTri]:
    meshes = {f"crossed, refined {n}": skfem.MeshTri.init_symmetric().refined(n) for n in (2, 3)}
    for cells in (6, 8, 10, 12):
        even = np.linspace(0, 1, cells + 1)
        crowded = (even + (1 - np.cos(np.pi * even)) / 2) / 2
        meshes[f"{cells} by {cells}"] = skfem.MeshTri.init_tensor(even, even)
        meshes[f"{cells} by {cells}, graded"] = skfem.MeshTri.init_tensor(crowded, crowded)
    return meshes


def l_shape_meshes() -> dict[str, skfem.MeshTri]:
    """The elements at the re-entrant corner are halved again and again."""
    meshes = {}
    for refinements in (2, 3):
        # Mirrored, so that it lacks the lower right quadrant.
        mesh = skfem.MeshTri.init_lshaped().scaled((1, -1)).refined(refinements)
        for halvings in range(1, 33):
            at_corner = np.hypot(*mesh.p[:, mesh.t]).min(axis=0) == 0
            mesh = mesh.refined(np.flatnonzero(at_corner))
            if halvings in (24, 28, 32):
                meshes[f"refined {refinements}, halved {halvings} at the corner"] = mesh
    return meshes


def held_unknowns(basis: skfem.Basis, clamped: bool) -> NDArray[np.int64]:
    """The edges run along the axes, so each condition fixes whole unknowns."""
    mesh = basis.mesh
    facets = mesh.boundary_facets()
    ends = mesh.p[:, mesh.facets[:, facets]]
    is_level = ends[1, 0] == ends[1, 1]
    across = ["u_x", "u_y", "u_xy", "u_n"] if clamped else []
    return np.union1d(
        basis.get_dofs(facets[is_level]).all(["u", "u_x", "u_xx", *across]),
        basis.get_dofs(facets[~is_level]).all(["u", "u_y", "u_yy", *across]),
    )


def deflection(mesh: skfem.MeshTri, clamped: bool, at: list[float]) -> float:
    """Under a unit load, at a node of the mesh."""
    # Order 6 integrates the products of cubic curvatures exactly, and faster than the default.
    basis = skfem.Basis(mesh, skfem.ElementTriArgyris(), intorder=6)
    stiffness = skfem.BilinearForm(lambda u, v, _: ddot(dd(u), dd(v))).assemble(basis)
    load = skfem.LinearForm(lambda v, _: v).assemble(basis)
    solution = skfem.solve(*skfem.condense(stiffness, load, D=held_unknowns(basis, clamped)))
    node = np.argmin(np.hypot(mesh.p[0] - at[0], mesh.p[1] - at[1]))
    return float(solution[basis.nodal_dofs[0, node]])
