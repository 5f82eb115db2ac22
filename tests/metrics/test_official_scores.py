"""Published predictions, against what the official scorers gave for them."""

from functools import cache

import pytest

from courtside.files import read_json
from courtside.metrics.method import Method
from courtside.metrics.scoring import score_files

CUTS = ["anet_bmt", "anet_mdvc_cross", "yc2_timechat"]


@cache
def score_cut(folder, meteor, **method):
    references = sorted(folder.glob("references_*.json"))
    scores = score_files(folder / "predictions.json", references, Method(**method), meteor=meteor)
    return scores, read_json(folder / "expected.json")


def official(value):
    return pytest.approx(value, abs=0.001)


@pytest.mark.parametrize("protocol", [2017, 2018, 2019])
@pytest.mark.parametrize("cut", CUTS)
def test_dense_protocols_match_at_every_threshold(test_data, meteor, cut, protocol):
    scores, expected = score_cut(test_data / "scoring" / cut, meteor, protocol=protocol)
    for name, value in expected[str(protocol)].items():
        assert scores[name] == official(value), name
    for name, values in expected["per_tiou"][str(protocol)].items():
        assert scores["per_tiou"][name] == official(values), name


@pytest.mark.parametrize("cut", CUTS)
def test_soda_matches_in_every_form(test_data, meteor, cut):
    scores, expected = score_cut(test_data / "scoring" / cut, meteor, protocol=2019)
    soda = scores["soda"]
    ours = {"merged": soda["merged"], "multi_reference": soda["best"]}
    ours |= {f"references_{number}": file for number, file in enumerate(soda["files"], 1)}
    for form, figures in expected["SODA_c"].items():
        assert ours[form] == official(figures), form
    assert scores["SODA_c"] == official(expected["SODA_c"]["merged"]["f1"])


def test_the_mean_form_of_soda_averages_the_official_scores_of_each_file(test_data, meteor):
    scores, expected = score_cut(test_data / "scoring/anet_bmt", meteor, protocol=2019)
    first, second = (expected["SODA_c"][f"references_{number}"]["f1"] for number in (1, 2))
    assert scores["soda"]["mean"]["f1"] == official((first + second) / 2)


def test_recall_curve_and_its_area_match(test_data):
    scores, expected = score_cut(test_data / "scoring/anet_proposals", None)
    ours = scores["recall_curve"] | {"AUC": scores["AUC"]}
    for name, value in expected.items():
        assert ours[name] == official(value), name
    assert "METEOR" not in scores
