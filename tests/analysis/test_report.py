import base64
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import jensenshannon

from swirlmc.analysis import divergences, write_results
from swirlmc.analysis.intervals import probability_of_direction
from swirlmc.analysis.lists.checks import statistics
from swirlmc.analysis.lists.paper import jensen_shannon
from swirlmc.analysis.reports.formats import estimate, number, percent
from swirlmc.analysis.reports.lists.prose import mode_caution
from swirlmc.data import read_lists
from swirlmc.inference import fit
from swirlmc.models import Swirl
from swirlmc.models.lists.study import SimulatedGroup, simulate_study

AWKWARD = ["=1+1", "<script>alert(1)</script>", "$x^$", "σκύλος", "кошка", "ñandú", "犬", "a\x01b"]


def test_users_text_stays_text(tmp_path):
    rng = np.random.default_rng(0)
    said = {f"=id<{n}>": [*rng.permutation(AWKWARD * 2)[:10], "<B>UM"] for n in range(6)}
    lists = read_lists(said, frequencies=dict.fromkeys(AWKWARD, 2), fillers="<b>um")
    write_results(fit(Swirl(), lists, "mle"), tmp_path)

    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert "<td>&lt;B&gt;UM</td>" in page
    assert "Dropped fillers" in page
    assert not re.search(r'(src|href)="(?!data:)', page)
    images = [base64.b64decode(found) for found in re.findall(r'base64,([^"]+)', page)]
    drawn = {text for image in images for text in ElementTree.fromstring(image).itertext()}
    assert {"=1+1", "$x^$", "σκύλος", "кошка", "ñandú", "犬"} <= drawn
    for path in (tmp_path / "tables").iterdir():
        assert not re.search(r'(^|,)"?[=+@]', path.read_text("utf-8-sig"), re.MULTILINE)
    assert "'=1+1" in set(pd.read_csv(tmp_path / "tables" / "items.csv")["item"])


def test_one_sample_by_a_point_estimate(inputs, tmp_path):
    result = fit(Swirl.preset("independent"), read_lists(inputs / "no_header.txt"), "mle")
    found = write_results(result, tmp_path)
    assert (found["contrasts"], found["slopes"]) == ([], [])
    assert found["findings"][0]["answer"].startswith("The median participant listed 4.5 words")
    assert "An approximation (MLE)" in (tmp_path / "report.html").read_text("utf-8")
    assert not (tmp_path / "tables" / "slopes.csv").exists()


def test_jensen_shannon_against_scipy():
    p, q = np.array([0.5, 0.5, 0, 0]), np.array([0.1, 0.2, 0.7, 0])
    assert jensen_shannon(p, q) == pytest.approx(jensenshannon(p, q, base=2) ** 2)


def test_the_permutation_baseline_tells_real_divergence_from_noise():
    beta = np.random.default_rng(0).normal(size=40)
    design = dict.fromkeys(["control", "same", "other"], SimulatedGroup(15, 12, 0.2))
    lists, _ = simulate_study(design, [beta, beta, beta[::-1]], seed=0)
    model = Swirl(by_group=True, priors={"sigma": 1})
    table = divergences(fit(model, lists, "map", seed=1)).query("b == 'control'").set_index("a")
    assert table["mle"]["same"] > 0.01
    assert table["p"]["same"] > 0.01
    assert table["p"]["other"] == 0.01


def test_check_statistics():
    found = statistics(np.array([[0, 1, 2, 0], [0, 2, 1, -1], [3, -1, -1, -1]]))
    # Neighbours: {01, 12, 02} and {02, 12}, of which four are in both lists.
    assert np.isnan(found.pop("neighbour_similarity"))
    # Of the neighbours 0-1, 1-2, 2-0 and 2-2, the first two have similarities 1 and 5.
    similarity = np.array([[0, 1, 0], [0, 0, 5], [0, 0, 0]])
    pairs = statistics(np.array([[0, 1, 2, 0], [2, 2, -1, -1]]), similarity)
    assert pairs["neighbour_similarity"] == 1.5
    assert found == pytest.approx(
        {
            "length": 8 / 3,
            "length_sd": np.std([4, 3, 1], ddof=1),
            "repeats": 1 / 3,
            "with_repeat": 1 / 3,
        }
        | {"lag": 3, "vocabulary": 4, "first_word": 2 / 3, "shared_pairs": 4 / 5}
    )


def test_numbers_never_claim_zero_or_certainty():
    assert [number(x, 1, signed=True) for x in (-3.26, 0.004)] == ["−3.3", "+0.004"]
    assert percent(1.0) == ">\u00a099.9%"


def test_the_probability_of_direction_is_not_below_a_half_for_skewed_draws():
    draws = np.array([-1.0, -1, -1, 10])
    assert probability_of_direction(draws) == probability_of_direction(-draws) == 0.75


def test_an_estimate_takes_its_own_bounds():
    row = {"mean": 1, "lower": 0, "upper": 2, "auc": 0.7, "auc_lower": 0.6, "auc_upper": 0.8}
    assert estimate(row, 1) == "1.0 [0.0,\u00a02.0]"
    assert estimate(row, 1, "auc") == "0.7 [0.6,\u00a00.8]"


@pytest.mark.filterwarnings("ignore::swirlmc.data.SwirlWarning")
@pytest.mark.parametrize(
    ("said", "model", "is_warned"),
    [
        (["aba", "ab", "ba"], "hierarchical", True),
        (["aba", "abb", "ba"], "hierarchical", False),
        (["aba", "ab", "ba"], "swirl", False),
    ],
)
def test_only_an_older_map_is_said_to_overstate_rare_repeats(said, model, is_warned):
    result = fit(Swirl.preset(model), read_lists(map(list, said)), "map", progress=False)
    assert not mode_caution(result)
    result.idata["posterior"].attrs.pop("people_integrated_out", None)
    assert ("overstates" in mode_caution(result)) == is_warned
