"""Published predictions, against what the official scorers gave for them."""

import pytest

from courtside.files import read_json, write_json
from courtside.metrics.method import Method
from courtside.metrics.scoring import score_files

CUTS = ["anet_bmt", "anet_mdvc_cross", "yc2_timechat"]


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
    scores, expected = score_cut(test_data / "scoring" / cut, meteor)
    soda = scores["soda"]
    ours = {"merged": soda["merged"], "multi_reference": soda["best"]}
    ours |= {f"references_{number}": file for number, file in enumerate(soda["files"], 1)}
    for form, figures in expected["SODA_c"].items():
        assert ours[form] == official(figures), form
    assert scores["SODA_c"] == official(expected["SODA_c"]["merged"]["f1"])


def test_the_chosen_form_of_soda_is_the_headline(test_data, meteor):
    best, expected = score_cut(test_data / "scoring/anet_bmt", meteor, soda="best")
    mean, _ = score_cut(test_data / "scoring/anet_bmt", meteor, soda="mean")
    f1 = {form: figures["f1"] for form, figures in expected["SODA_c"].items()}
    assert best["SODA_c"] == official(f1["multi_reference"])
    assert mean["SODA_c"] == official((f1["references_1"] + f1["references_2"]) / 2)


def test_smaller_cuts_average_to_the_official_scores(test_data, meteor, tmp_path):
    folder = test_data / "scoring/yc2_timechat"
    videos, cuts = list(read_json(folder / "references_1.json").items()), []
    for start in range(3):
        write_json(tmp_path / "cut.json", dict(videos[start::3]))
        cuts.append(score_files(folder / "predictions.json", tmp_path / "cut.json", meteor=meteor))
    for name, value in read_json(folder / "expected.json")["2019"].items():
        assert sum(cut[name] for cut in cuts) / 3 == official(value), name


def test_recall_curve_and_its_area_match(test_data):
    scores, expected = score_cut(test_data / "scoring/anet_proposals", None)
    ours = scores["recall_curve"] | {"AUC": scores["AUC"]}
    for name, value in expected.items():
        assert ours[name] == official(value), name
    assert "METEOR" not in scores


def test_mdvc_gets_its_published_meteor_on_all_of_val_1(test_data, meteor):
    predictions = test_data / "predictions/mdvc_val_1_e30.json"
    scores = score_files(predictions, test_data / "activitynet/val_1.json", meteor=meteor)
    assert scores["METEOR"] == pytest.approx(9.9407, abs=0.00005)
