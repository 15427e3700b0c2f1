"""The HTML report, and what the pictures of plates show."""

import base64
import os
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
from PIL import Image
from support import HEAT, POISSON, SQUARE, Json, columns, run, save, solve

MARKUP = "</td><script>alert('é')</script> &amp; \"q\""
SLAB: Json = {
    "title": MARKUP,
    "description": "<img src=x>",
    "domain": SQUARE,
    "equation": {
        "type": "plate",
        "youngs_modulus": 2e5,
        "thickness": 0.01,
        "load": "2*(x<5)",
        "supports": [{"at": [0.4, 0.5], "name": MARKUP}],
        "point_loads": [{"at": [0.7, k / 25], "force": k} for k in range(3, 23)],
    },
    "boundary": [{"type": "simply_supported"}],
    "probes": [[0.2, 0.5]],
}


class Page(HTMLParser):
    """The elements of run/report.html, with their attributes, and its pieces of text."""

    def __init__(self) -> None:
        super().__init__()
        self.elements: list[tuple[str, dict[str, str | None]]] = []
        self.texts: list[str] = []
        self.feed(Path("run/report.html").read_text(encoding="utf-8"))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data: str) -> None:
        self.texts.append(data.strip())

    def pictures(self) -> set[bytes]:
        sources = [str(attributes["src"]) for tag, attributes in self.elements if tag == "img"]
        return {
            base64.b64decode(source.removeprefix("data:image/png;base64,"), validate=True)
            for source in sources
        }


def test_it_says_all_that_the_console_does_and_text_stays_text() -> None:
    printed = run("solve", save(SLAB), "--out", "run").stdout.splitlines()[:-1]
    run("check", "problem.json", "--out", "run")
    page = Page()

    for line in printed:
        cells = [] if line.startswith("|-") else [cell.strip() for cell in line.split("|")]
        assert set(cells) - {""} <= set(page.texts)
    assert any(line.startswith("Warning") for line in printed)
    assert page.texts.count(MARKUP) == 3
    assert {"<img src=x>", 'load = "2*(x<5)"', "a force of 22 at (0.7, 0.88)"} <= set(page.texts)
    assert page.pictures() == {path.read_bytes() for path in Path("run").glob("*.png")}
    assert not {tag for tag, _ in page.elements} & {"script", "link", "a", "iframe"}


def test_each_case_has_a_chapter_and_a_beam_its_envelopes() -> None:
    cases = {f"cart <{k}>": {"point_loads": [{"at": k, "force": 1}]} for k in range(1, 9)}
    beam = {"type": "plate", "rigidity": 1, "cases": cases | {"dead": {"load": 1}}}
    span = {"type": "box", "min": [0], "max": [9]}
    solve({"domain": span, "equation": beam, "boundary": [{"type": "clamped"}]})
    page = Page()

    assert page.texts.count("Reactions") == 1 + 9
    assert "Under cart <8>" in page.texts
    titles = {attributes["alt"] for tag, attributes in page.elements if tag == "img"}
    assert 'The loads of "cart <8>"' in titles and 'The loads of "dead"' not in titles
    assert Path("run/envelope-mx.png").read_bytes() in page.pictures()


def test_the_loaded_side_of_a_patch_is_tinted() -> None:
    run("check", save(SLAB), "--set", 'equation.load="2*(x < 0.3)"', "--out", "run")

    (picture,) = Path("run").glob("*.png")
    with Image.open(picture) as image:
        pixels = np.asarray(image.convert("RGB"))
    loaded, bare = (
        np.nonzero((pixels == colour).all(axis=2))[1]
        for colour in [(238, 208, 234), (236, 239, 243)]
    )
    assert np.median(loaded) < np.median(bare)
    assert 0.25 < len(loaded) / (len(loaded) + len(bare)) < 0.35


def test_a_typed_equation_that_did_not_converge() -> None:
    result = solve(HEAT, "--steps", 2, status=3)
    texts = Page().texts

    assert any(text.startswith("NOT CONVERGED") for text in texts)
    assert any(result["reason"] in text for text in texts)
    assert any("T_t = T_xx/pi^2" in text for text in texts)
    assert set(result["losses"]) <= set(texts)


def test_a_file_name_is_the_title_whatever_its_bytes() -> None:
    run("solve", save(POISSON, os.fsdecode(b"<a>\xff.json")), "--out", "run")

    assert "<a>\ufffd.json" in Page().texts


def test_names_in_letters_that_the_font_lacks_are_drawn_apart() -> None:
    def picture(name: str) -> bytes:
        plate = {"type": "plate", "rigidity": 1, "supports": [{"at": [0.5, 0.5], "name": name}]}
        problem = {"domain": SQUARE, "equation": plate, "boundary": [{"type": "clamped"}]}
        run("check", save(problem), "--out", name)
        return Path(name, "domain.png").read_bytes()

    assert picture("柱") != picture("梁")


def test_a_spreadsheet_takes_no_column_for_a_formula() -> None:
    solve(POISSON)

    table = columns(run("eval", "run", "--grid", 2, "--fields=u,-u").stdout)
    assert list(table["(-u)"]) == list(-table["u"])


def test_a_picture_shows_supports_and_loads_and_a_moment_its_sign() -> None:
    plate = {"type": "plate", "rigidity": 1, "point_loads": [{"at": [0.8, 0.5], "force": 1}]}
    plate["load"] = "0.1*(0.5 < x < 0.6)*(0.1 < y < 0.2)"
    edges = [{"on": "xmin", "type": "clamped"}, {"type": "free"}]
    solve({"domain": SQUARE, "equation": plate, "boundary": edges})
    with Image.open("run/mx.png") as image:
        plot = np.asarray(image).astype(int)[90:660, 97:680]

    def columns_of(colour: tuple[int, int, int]) -> set[int]:
        return set(np.nonzero(np.abs(plot - colour).sum(axis=2) < 30)[1].tolist())

    assert max(columns_of((0, 100, 60))) < 15
    assert 13 + 0.8 * 560 in columns_of((150, 20, 130))
    red, green, blue = plot[8 + 504, 13 + 308]
    assert min(red, blue) > green + 50, "the patch has no outline"
    red, _, blue = plot[150, 40]
    assert blue > red + 50
