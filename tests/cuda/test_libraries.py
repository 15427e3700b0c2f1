"""The shipped programs, and the places where they and the build find NVIDIA's libraries."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest
from support import BIRITZ, EMULATE, TINY_NET, Completed, Json, save

import biritz

TOOLKIT = Path(os.environ.get("BIRITZ_TOOLKIT", "/usr/local/cuda"))
TOOLKIT_LIBRARIES = Path(os.environ.get("BIRITZ_TOOLKIT_LIBRARIES", TOOLKIT / "lib64"))
Describe = Callable[[str], None]


def finish(*words: object) -> Completed:
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, check=False)


def solve_on(device: str, *arguments: object) -> Completed:
    options = ["--json", "--threads", 1, "--device", device, "--out", device]
    return finish(BIRITZ, "solve", save(TINY_NET), *options, *arguments)


def result_on(device: str, *arguments: object) -> Json:
    done = solve_on(device, *arguments)
    assert done.returncode in (0, 3), done.stderr
    result: Json = json.loads(done.stdout)
    return result


def test_the_program_trains_on_a_gpu_as_on_the_cpu(emulated: Describe) -> None:
    emulated("")
    on_gpu, on_cpu = (result_on(device, "--steps", 5) for device in ("cuda", "cpu"))

    assert on_gpu["path"] == "cuda-fused-registers-mixed"
    assert on_gpu["rel"] == pytest.approx(on_cpu["rel"], rel=1e-2)


def test_a_long_run_ends_if_only_its_start_up_check_is_emulated(emulated: Describe) -> None:
    emulated("kernels=instant")

    assert result_on("cuda", "--steps", 100_000)["steps"] == 100_000


@pytest.mark.parametrize(
    ("library", "message"),
    [
        ("driver", "no NVIDIA driver is installed"),
        ("nvrtc", "cannot load libnvrtc.so"),
        ("cublas", "cannot load libcublas.so"),
    ],
)
def test_a_missing_library_is_named(emulated: Describe, library: str, message: str) -> None:
    emulated(f"missing={library}")
    done = solve_on("cuda", "--precision", "fp32")

    assert done.returncode in (1, 2)
    assert message in done.stderr


@pytest.fixture
def site(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """A folder of packages that holds ours, on a machine that has only the driver."""
    shutil.copytree(Path(biritz.__file__).parent, "site/biritz")
    Path("driver").mkdir()
    Path("driver/libcuda.so.1").symlink_to(EMULATE.with_name("libcuda.so.1"))
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path / "driver"))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "site"


def link_into(folder: Path, *libraries: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for library in libraries:
        (folder / library.name).symlink_to(library)


@pytest.mark.parametrize("folders", [("cu13", "cu13"), ("cuda_nvrtc", "cublas")])
def test_python_finds_the_libraries_that_pip_installed(
    site: Path, folders: tuple[str, str]
) -> None:
    for folder, name in zip(folders, ("nvrtc", "cublas"), strict=True):
        link_into(site / "nvidia" / folder / "lib", *EMULATE.parent.glob(f"lib{name}.so.*"))
    solving = f"biritz.solve({TINY_NET}, steps=1, precision='fp32', device='cuda', threads=1)"
    done = finish(sys.executable, "-c", f"import biritz; print({solving}.result['path'])")

    assert done.stdout == "cuda-layered-fp32\n", done.stderr


def test_an_nvrtc_that_another_package_loaded_gets_its_own_builtins(
    site: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    nvrtc = min(TOOLKIT_LIBRARIES.glob("libnvrtc.so.*"))
    builtins = min(TOOLKIT_LIBRARIES.glob("libnvrtc-builtins.so.*"))
    link_into(site / "other", nvrtc)
    shutil.copy(builtins, site / "other")
    # The first launch comes after the compilation.
    monkeypatch.setenv("BIRITZ_EMULATOR", "fail=cuLaunchKernelEx")
    script = f"""
import ctypes, biritz
ctypes.CDLL("{site / "other" / nvrtc.name}")
try:
    biritz.solve({TINY_NET}, steps=1, device="cuda", design="tile", threads=1)
except RuntimeError as error:
    print(error, open("/proc/self/maps").read())
"""
    done = finish(sys.executable, "-c", script)

    assert "could not launch a kernel" in done.stdout, done.stderr
    assert str(site / "other" / builtins.name) in done.stdout


def test_a_toolkit_without_cublas_gives_a_build_without_cuda(tmp_path: Path) -> None:
    partial = tmp_path / "toolkit"
    subprocess.run(["cp", "-rsL", TOOLKIT, partial], check=True)
    # Not just absent, as the system's folders may hold another.
    for header in partial.rglob("cublas_v2.h"):
        header.unlink()
        header.write_text("#error\n")
    options = [f"-DCUDAToolkit_ROOT={partial}", "-DBIRITZ_SOLVERS=OFF"]
    done = finish("cmake", "-S", Path(__file__).parents[2], "-B", "build", *options)

    assert done.returncode == 0, done.stderr
    assert "Building without CUDA" in done.stderr
    assert any("cuda/absent.cpp" in unit.read_text() for unit in Path("build").rglob("unity_*.cxx"))
