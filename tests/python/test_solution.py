"""Evaluating, drawing and saving a solution."""

import base64
import pickle
import re
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from support import MODEL, columns, run

import biritz

ROOT = Path(__file__).parents[2]
FIELDS = "u,gradient,laplacian,hessian,moments,shear,stress"


@pytest.fixture(scope="module")
def plate(tmp_path_factory: pytest.TempPathFactory) -> biritz.Solution:
    """Of 2 by 1.2, with a hole about (1.3, 0.6)."""
    problem = ROOT / "examples/gallery/steel-plate.json"
    return biritz.solve(problem, device="cpu", threads=1, out=tmp_path_factory.mktemp("plate"))


def test_fields_are_those_of_eval_inside_and_outside(plate: biritz.Solution) -> None:
    points = np.random.default_rng(0).uniform(-0.1, [2.1, 1.3], (1500, 2))
    np.savetxt("points.csv", points, delimiter=",")
    plate.save(MODEL)
    expected = columns(run("eval", MODEL, "--points", "points.csv", "--fields", FIELDS).stdout)

    found = plate.evaluate(points, FIELDS, threads=2)

    assert ["x", "y", *found, "inside"] == list(expected)
    assert 0 < np.isnan(found["u"]).sum() == (expected["inside"] == 0).sum()
    for name, values in found.items():
        scale = np.nanmax(np.abs(values))
        np.testing.assert_allclose(values, expected[name], atol=1e-9 * scale, err_msg=name)


def test_any_layout_of_points(plate: biritz.Solution) -> None:
    points = np.array([[0.25, 0.5], [1, 1], [1.5, 1], [0.75, 0.25]])
    u = plate(points)
    assert (u.shape, u.dtype) == ((4,), np.float64)
    assert (u > 0).all()

    strided = np.repeat(points, 2, axis=1)[:, ::2]
    converted = [points.astype(kind) for kind in ("f2", "f4", ">f8", object)]
    for same in [points.tolist(), np.asfortranarray(points), strided, *converted]:
        np.testing.assert_array_equal(plate(same), u)
    np.testing.assert_array_equal(plate(points.reshape(2, 2, 2)), u.reshape(2, 2))
    np.testing.assert_allclose(plate(np.broadcast_to([1, 1], (3, 2))), [u[1]] * 3)
    assert plate((1, 1)).shape == ()
    assert plate([]).shape == plate(np.empty((0, 2))).shape == (0,)


def test_a_beam_takes_a_flat_list() -> None:
    beam = biritz.solve(
        {
            "domain": {"type": "box", "min": [0], "max": [1]},
            "equation": {"type": "plate", "rigidity": 1, "load": 24},
            "boundary": [{"type": "clamped"}],
        },
        quiet=True,
    )
    x = np.linspace(0, 1, 11)
    for points in x, x[:, np.newaxis]:
        np.testing.assert_allclose(beam(points), x**2 * (1 - x) ** 2, atol=1e-9)


@pytest.mark.parametrize(
    ("points", "fields", "message"),
    [
        (np.zeros((2, 5)), "u", "but found (2, 5)"),
        (np.zeros(4), "u", "but found (4,)"),
        (0.5, "u", "but found ()"),
        ([[0, 0], [np.inf, np.nan]], "u", "points[1, 0] is inf"),
        ([[0, None]], "u", "points[0, 1] is nan"),
        ([["a", "b"]], "u", "points: could not convert"),
        ([[1j, 0]], "u", "complex"),
        (np.ma.masked_equal([[0, 1]], 0), "u", "masked"),
        ([[0, 0]], ["gradeint"], '"gradient"'),
        ([[0, 0]], ["error"], "no exact solution"),
    ],
)
def test_bad_requests(plate: biritz.Solution, points: Any, fields: Any, message: str) -> None:
    with pytest.raises(ValueError, match=re.escape(message)):
        plate.evaluate(points, fields)


def test_pictures_are_those_in_the_folder(plate: biritz.Solution) -> None:
    folder = Path(plate.result["out"])
    assert plate._repr_png_() == (folder / "solution.png").read_bytes()
    assert biritz.load(folder).picture("mxy") == (folder / "mxy.png").read_bytes()
    assert base64.b64encode(plate.picture("mxy")) in (folder / "report.html").read_bytes()
    with pytest.raises(ValueError, match="stress"):
        plate.picture("strain")


def test_saving_loading_and_pickling_lose_nothing(plate: biritz.Solution) -> None:
    plate.save(Path(MODEL))
    assert Path(MODEL).read_bytes() == Path(plate.result["out"], MODEL).read_bytes()

    loaded, unpickled = biritz.load(MODEL), pickle.loads(pickle.dumps(plate))

    assert loaded([0.2, 0.3]) == unpickled([0.2, 0.3]) == plate([0.2, 0.3])
    assert unpickled.result == plate.result
    for key in "converged", "method", "estimated_error", "probes", "extremes":
        assert loaded.result[key] == plate.result[key]
    assert loaded.result["seconds"] is None


@pytest.mark.filterwarnings("ignore::biritz.ConvergenceWarning")
@pytest.mark.parametrize("name", ["beam", "plate", "network"])
def test_models_of_the_first_release_open(name: str) -> None:
    stem = ROOT / "tests/cli/fixtures/format-1" / name
    table = columns(stem.with_suffix(".csv").read_text())
    points = np.stack(list(table.values())[: list(table).index("u")], axis=-1)

    solution = biritz.load(stem.with_suffix(".safetensors"))

    np.testing.assert_allclose(solution(points), table["u"], rtol=1e-4, atol=1e-9)
    assert solution.result["estimated_error"] is None


def test_saving_sets_another_file_aside(
    plate: biritz.Solution, capsys: pytest.CaptureFixture[str]
) -> None:
    Path("plate.json").write_text("mine")

    plate.save("plate.json")

    assert Path("earlier-001/plate.json").read_text() == "mine"
    assert "earlier-001" in capsys.readouterr().err
    assert biritz.load("plate.json")([0.2, 0.3]) == plate([0.2, 0.3])


def test_files_that_cannot_be_read_or_written(plate: biritz.Solution) -> None:
    Path("text").write_text("no model")
    for name in "absent", "text":
        with pytest.raises(ValueError, match=f"^{name}: "):
            biritz.load(name)
    with pytest.raises(FileNotFoundError, match="absent/model"):
        plate.save("absent/model")


def test_a_load_case_is_a_solution_of_its_own() -> None:
    beam = {
        "domain": {"type": "box", "min": [0], "max": [1]},
        "equation": {
            "type": "plate",
            "rigidity": 1,
            "cases": {"dead": {"load": 1}},
            "combinations": {"twice": {"dead": 2}},
        },
        "boundary": [{"type": "clamped"}],
    }
    solution = pickle.loads(pickle.dumps(biritz.solve(beam, device="cpu", threads=1)))

    twice = solution.case("twice")
    twice.save(MODEL)
    assert biritz.load(MODEL)([0.5]) == pytest.approx(1 / 192)
    assert twice.result["extremes"] == solution.result["cases"]["twice"]["extremes"]
    assert solution.evaluate([0.5], "u")["u_max"] == pytest.approx(1 / 192)
    with pytest.raises(ValueError, match="dead and twice"):
        solution([0.5])


def test_a_tapered_beam_keeps_its_forces_in_a_saved_model() -> None:
    equation = {"type": "plate", "rigidity": "2 - x", "point_loads": [{"at": 1, "force": 1}]}
    boundary = [{"on": "xmin", "type": "clamped"}, {"type": "free"}]
    beam = {"domain": {"type": "box", "min": [0], "max": [1]}, "equation": equation}
    biritz.solve(beam | {"boundary": boundary}, device="cpu", threads=1).save(MODEL)

    stored = biritz.load(MODEL)

    assert stored(np.array([[1.0]])) == pytest.approx([np.log(2) - 0.5], rel=2e-4)
    assert stored.evaluate(np.array([[0.25]]), "moments")["mx"] == pytest.approx([-0.75], rel=2e-4)
