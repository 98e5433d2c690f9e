import re

import pytest

from tracelake.messages import catalogue, figure, render


def test_a_noun_agrees_with_its_count():
    assert render("summary_title", {"run": "a", "version": 1, "ranks": 8, "steps": 1}).endswith("8 ranks, 1 step")
    assert "slice 3 of x is missing" in render("slices_missing", {"slices": [3], "what": "x"})
    assert [key for key, texts in catalogue().items() if re.search(r"\(e?s\)", texts["en"])] == []


@pytest.mark.parametrize(("value", "text"), [(2412.7, "2,410"), (0.3171, "0.317"), (0.0000123, "0.0000123"), (0, "0")])
def test_a_figure_has_no_exponent(value, text):
    assert figure(value) == text
