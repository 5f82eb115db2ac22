import csv

import numpy as np
import pytest
from scipy import stats

from courtside.experiments.layout import Claim, Layout, Line
from courtside.experiments.plots import write_plots
from courtside.experiments.results import Results, difference
from courtside.experiments.tables import write_tables

MEASURE = "true.METEOR"


def results(values, of_videos=(0, 0)):
    return Results(
        [
            {"seed": seed, "videos": 9, "not_held_out": 0, "measures": {MEASURE: value}}
            | {"resampled": {MEASURE: np.add(value, of_videos)}}
            for seed, value in enumerate(values)
        ]
    )


def test_without_noise_from_videos_the_interval_is_welchs():
    first, second = [10, 11, 12.5], [8, 8.2, 8.3]
    low, high = stats.ttest_ind(first, second, equal_var=False).confidence_interval()
    gap = difference(results(first), results(second), MEASURE)
    assert (gap.mean - gap.margin, gap.mean + gap.margin) == pytest.approx((low, high))


def test_noise_from_videos_counts_unless_both_systems_share_it():
    noise = np.random.default_rng(0).normal(0, 1, (2, 400)).tolist()
    ahead = results([11, 11.1, 10.9], noise[0])
    behind = [results([10, 10.1, 9.9], each) for each in noise]
    assert difference(ahead, behind[0], MEASURE).verdict == "held"
    assert difference(behind[0], ahead, MEASURE).verdict == "reversed"
    unpaired = difference(ahead, behind[1], MEASURE)
    assert (unpaired.verdict, unpaired.margin) == ("within noise", pytest.approx(2.8, abs=0.3))


def test_tables_give_mean_and_deviation_and_names_stay_text(tmp_path):
    name = r"=A|B_1 & $\x$ <b>"
    rows = {name: results([1, 2, 3]), "Blind": results([9, 9, 9])}
    rows["Shuffled features"] = results([1, 1, 1])
    line = Line("dense.layers", {name: 1, "Blind": 2}, [MEASURE, "proposals.AUC"])
    claims = [Claim(MEASURE, name, "Blind"), Claim("proposals.AUC", name, "Blind")]
    layout = Layout({}, [MEASURE, "proposals.AUC"], [line], [name], claims)
    write_tables(tmp_path, layout, rows)
    write_plots(tmp_path, layout, rows)
    markdown, latex = ((tmp_path / f"table.{kind}").read_text("utf-8") for kind in ("md", "tex"))
    assert r"| =A\|B_1 \& $\\x$ \<b\> | 2.0 ± 1.0 " in markdown
    assert "-7.00 ± 2.48 | reversed" in markdown
    assert "AUC" not in markdown
    assert r"B\_1 \& \$\textbackslash{}x\$" in latex
    assert r"2.0 $\pm$ 1.0" in latex
    with (tmp_path / "table.csv").open() as file:
        assert list(csv.reader(file))[1] == [f"'{name}", MEASURE, "2.0", "1.0"]
    assert (tmp_path / "dense.layers.png").read_bytes().startswith(b"\x89PNG")
