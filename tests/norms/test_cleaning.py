"""New people are counted as the reference's were, with no further option."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from swirlmc.analysis import make_norms, score_people
from swirlmc.data import SwirlWarning, load_norms, read_lists
from swirlmc.data.lists.alike import differences
from swirlmc.inference import fit
from swirlmc.models import Swirl

pytestmark = pytest.mark.filterwarnings("ignore:The fit is a point estimate")

ANIMALS = ["dog", "dogs", "cat", "horse", "cow", "pig", "lion", "tiger", "bear", "hen", "owl"]
PATIENT = ["dog", "cat", "dogs", "um", "well", "horses", "chair", "cats"]


def norms_of(**options):
    rng = np.random.default_rng(1)
    said = [list(rng.choice(ANIMALS, rng.integers(5, 10))) for _ in range(12)]
    said[0].append("zebbra")
    lists = read_lists(said, corrections={"zebbra": "zebra"}, **options)
    result = fit(Swirl.preset("hierarchical"), lists, "map", progress=False)
    with pytest.warns(SwirlWarning):
        return make_norms(result, category="animals")


def correct_words(cli, tmp_path, *reference):
    pd.DataFrame({"subject": "X", "item": PATIENT}).to_csv(tmp_path / "x.csv", index=False)
    status, out, errors = cli("score", *reference, tmp_path / "x.csv", "--json")
    assert status == 0, errors
    return next(row["value"] for row in json.loads(out)["scores"] if row["score"] == "correct")


def test_norms_carry_their_rules_and_nobodys_words(cli, tmp_path):
    norms_of(fillers="well", scheme="animals", intrusions="drop").save(tmp_path / "norms.nc")
    norms = load_norms(tmp_path / "norms.nc")
    assert "zeb" not in json.dumps([norms.to_json(), norms.words.to_dict(), norms.population])
    assert correct_words(cli, tmp_path, tmp_path / "norms.nc") == 3
    scored = score_people(norms, read_lists([PATIENT]), progress=False)
    assert list(scored.lists) == [("dog", "cat", "dog", "horses", "cat")]
    assert scored.people["unseen_words"].item() == 0


@pytest.mark.filterwarnings("ignore:Unusually many words")
def test_norms_of_words_as_written_take_new_lists_so(cli, tmp_path):
    (norms := norms_of(as_written=True)).save(tmp_path / "norms.nc")
    assert correct_words(cli, tmp_path, tmp_path / "norms.nc") == len(PATIENT)
    (caution,) = differences(read_lists([PATIENT]), norms.sample.cleaning, norms.words.words)
    assert "--as-written" in caution


def test_a_published_table_takes_the_default(cli, tmp_path, write):
    table = write("n,Mean,SD\n120,19.4,4.6\n", "table.csv")
    assert correct_words(cli, tmp_path, "--table", table) == 5


def test_the_releases_norms_keep_their_words():
    norms = load_norms(Path(__file__).with_name("format_1.nc"))
    assert norms.sample.cleaning is None
    lists = read_lists([PATIENT])
    assert not list(differences(lists, None, ("dog", "cat")))
    assert "dog and dogs" in next(differences(lists, None, ("dog", "cat", "dogs")))
