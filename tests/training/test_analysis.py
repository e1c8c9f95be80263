import base64
import re
from xml.etree import ElementTree

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.stats import contingency

from slotstream_training.analysis.dependencies import dependencies
from slotstream_training.analysis.errors import error_kinds, error_reduction, one_value_rule
from slotstream_training.analysis.incrementality import Incrementality, Timing
from slotstream_training.commands.analyze import main
from slotstream_training.corpora import open_corpus
from tests.training.beliefs import outcomes
from tests.training.layouts import real_corpus, write_dstc, write_own


@given(st.lists(st.tuples(st.sampled_from(["", "x", "y"]), st.sampled_from(["", "p", "q", "r"])), min_size=4))
def test_dependencies_equal_scipys_on_the_full_table(pairs):
    table = contingency.crosstab(*zip(*pairs, strict=True)).count
    assume(min(table.shape) > 1)
    [found] = dependencies([{"a": a, "b": b} for a, b in pairs], ["a", "b", "never set"]).values()
    test = contingency.chi2_contingency(table, correction=False)
    measures = [contingency.association(table, method) for method in ("pearson", "cramer")]
    assert [found.chi_square, found.degrees, found.p, found.contingency, found.cramers_v] == pytest.approx(
        [test.statistic, test.dof, test.pvalue, *measures], abs=1e-6
    )


def test_dstc2s_price_and_area_depend_as_in_the_thesis():
    corpus = open_corpus(real_corpus("dstc2"))
    turns = [turn for split in ("train", "dev", "test") for d in corpus.read(split) for turn in d.turns]
    [found] = dependencies(
        [{s: v[0] for s, v in t.state.items()} for t in turns], ["pricerange", "area"]
    ).values()
    assert (round(found.chi_square, 1), found.degrees, round(found.phi, 3)) == (3937.9, 24, 0.393)


def test_error_kinds_and_the_one_value_rule():
    turns = outcomes(
        ({"food": "thai"}, {"food": {"thai": 0.8, "": 0.2}}),
        ({"food": "thai"}, {"area": {"north": 1.0}}),
        ({"food": "thai"}, {"food": {"greek": 0.6, "thai": 0.4}}),
        ({}, {}),
    )
    assert error_kinds(turns) == {("food", "missing"): 1, ("area", "extraneous"): 1, ("food", "false"): 1}
    assert [one_value_rule(turns, threshold) for threshold in (0.5, 0.7, 0.9)] == [
        (1, 0.5),
        (0.75, 0.5),
        (0.5, 0.25),
    ]
    assert (error_reduction(0.75, 0.5), error_reduction(0.25, 0.5), error_reduction(1, 1)) == (
        0.5,
        -0.5,
        None,
    )


def test_a_value_that_wavers_is_stable_later_than_it_is_correct():
    found, thai = Incrementality(), {"food": "thai"}
    found.add(outcomes((thai, {}))[0], [{}, {}, thai, {"food": "greek"}, thai, thai])
    assert found.timings == {"food": [Timing(first_correct=2, first_stable=4, words=5)]}
    assert [share for share, right in found.right.items() if right] == [40, 50, 80, 90, 100]
    assert (found.flips, found.revoked) == (3, 2)


def plots(page):
    return [ElementTree.fromstring(base64.b64decode(svg)) for svg in re.findall(r'base64,([^"]+)"', page)]


def test_the_report_is_one_file_with_every_analysis(tmp_path, capsys):
    schema = {"slots": {"food": {"values": ["thai", "indian"]}, "area": {"values": ["north", "south"]}}}
    dialogues = [
        {"turns": [{"user": f"{food} food in the {area}", "state": {"food": food, "area": area}}]}
        for food, area in (("thai", "north"), ("indian", "south"))
    ]
    main(
        [
            str(write_own(tmp_path, schema, dev=dialogues)),
            "--model",
            "restaurant",
            "--out",
            str(tmp_path / "r.html"),
        ]
    )
    printed, page = capsys.readouterr().out, (tmp_path / "r.html").read_text(encoding="utf-8")
    assert re.search(r"food & area +2\.0 +1 .* 1\.0000 +very strong", printed)
    assert re.search(r"joint accuracy +0\.0000 .* 1\.0000\n", printed)
    assert (page.count("<h2>"), len(plots(page))) == (4, 5)
    assert "http" not in page


def test_data_with_one_varying_slot_still_gets_a_models_analyses(tmp_path, capsys):
    models = ["--model", "restaurant", "--against", "restaurant"]
    main([str(write_dstc(tmp_path)), *models, "--out", str(tmp_path / "r.html")])
    printed = capsys.readouterr().out
    assert (
        "no pair to test" in printed
        and "restaurant (baseline)" in printed
        and "The 3 scored turns" in printed
    )


def test_slot_names_stay_text_in_the_report(tmp_path):
    names = ["<script>alert(1)</script>", "$\\frac{価格$"]
    turns = [{"user": "", "state": dict.fromkeys(names, value)} for value in "ab"]
    write_own(tmp_path, {"slots": {name: {"values": ["a", "b"]} for name in names}}, train=[{"turns": turns}])
    main([str(tmp_path), "--out", str(tmp_path / "r.html")])
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page
    assert set(names) <= set(plots(page)[0].itertext())
