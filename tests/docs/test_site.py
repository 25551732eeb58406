"""The site builds with no warnings, and the manual names what the code has."""

import importlib
import re
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

from swirlmc.models import Swirl

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "sphinx", "-W", "-q", "-c", "docs", ".", str(folder)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return lambda name: [path.read_text("utf-8") for path in folder.glob(name)]


def test_the_front_page_shows_a_figure_and_leads_to_every_page(site):
    (front,) = site("index.html")
    assert "_images/groups.svg" in front
    for page in [*ROOT.glob("docs/*.md"), *ROOT.glob("notebooks/*.ipynb")]:
        assert f'href="{page.parent.name}/{page.stem}.html"' in front


def test_notebooks_show_their_figures_and_equations(site):
    (page,) = site("notebooks/1-the-urn.html")
    assert page.count("<img") >= 4
    assert "<mfrac>" in page


def test_pages_load_nothing_from_other_hosts(site):
    pages = site("**/*.html")
    assert len(pages) > 30
    assert not re.findall(r'<(?:script|link|img)\b[^>]*"(?:https?:)?//[^>]*', "".join(pages))


@pytest.mark.parametrize("package", ["data", "models", "inference", "analysis"])
def test_the_api_has_every_public_name(site, package):
    (page,) = site("docs/api.html")
    for name in importlib.import_module(f"swirlmc.{package}").__all__:
        assert f'id="swirlmc.{package}.{name}"' in page


def test_every_option_that_the_manual_names_exists(site):
    (page,) = site("docs/options.html")
    known = {"--help", *re.findall(r"--[a-z][a-z-]+", page)}
    for path in PAGES:
        spans = re.findall(r"(?<!`)`((?:swirlmc |--)[^`]+)`", path.read_text("utf-8"))
        assert set(re.findall(r"--[a-z][a-z-]+", " ".join(spans))) - known == set(), path.name


@pytest.mark.parametrize(
    "preset", ["swirl", "hierarchical", "personal", "runs", "network", "foraging"]
)
def test_cards_give_the_default_priors(preset):
    stated = {}
    own = {"runs": ["network"], "network": ["network"], "foraging": ["foraging"]}
    for card in ["list-models", "hierarchical", "designs", *own.get(preset, [])]:
        text = (ROOT / "docs" / f"{card}.md").read_text("utf-8").replace("−", "-")
        section = text.split("riors\n")[1].partition("\n## ")[0]
        for names, priors in re.findall(r"^\| (`.+?) \| (.+?) \|", section, re.M):
            each = re.findall(r"\w+\(.*?\)|[\d.]+", priors)
            stated |= dict(zip(re.findall(r"`(\w+)`", names), each, strict=True))
    priors = Swirl.preset(preset).list_priors().query("prior != 'not set'")
    for name, prior in zip(priors["name"], priors["prior"], strict=True):
        assert stated[name] == prior.removeprefix("fixed at "), name


def test_the_citation_is_of_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))["version"] == version(
        "swirlmc"
    )
