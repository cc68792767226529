import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymatgen.core import Composition as Oracle
from support import DATA, random_formula

from hhscreen import Composition
from hhscreen.chemistry.formula import FormulaError

SPELLINGS = pd.read_csv(DATA / "formulas.csv", keep_default_na=False)


@pytest.mark.parametrize("row", list(SPELLINGS.itertuples()), ids=SPELLINGS["kind"])
def test_spellings_found_in_published_data(row):
    if not row.expected:
        with pytest.raises(FormulaError):
            Composition.parse(row.text)
        return
    composition = Composition.parse(row.text)
    assert (composition.formula, composition.fits_paper) == (row.expected, row.paper_accepts == "yes")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Nb1-xTixFeSb", "variable"),
        ("HfCoSb/TiO2", "composite"),
        ("ZrNiXx", "not an element"),
        ("TiFe2Sn", "site B totals 2"),
        ("NbFe", "no element for site C"),
        ("Nb" * 101, "longer than 200"),
        ("((((((Nb))))))FeSb", "deeper than 5"),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        Composition.parse(text)


@pytest.mark.parametrize("text", ["NB0.8TI0.2FESB", "nb0.8ti0.2fesb"])
def test_one_letter_case_is_restored(text):
    assert Composition.parse(text).formula == "Nb0.8Ti0.2FeSb"


def test_electron_counts_of_the_papers_table_4():
    rows = pd.read_csv(DATA / "table4.csv")
    assert [Composition.parse(f).electrons for f in rows["formula"]] == pytest.approx(rows["electrons"].tolist())


def test_amounts_agree_with_pymatgen_and_survive_rereading():
    random = np.random.default_rng(0)
    for text in (random_formula(random) for _ in range(200)):
        composition = Composition.parse(text)
        assert composition.amounts == pytest.approx(Oracle(text).get_el_amt_dict())
        assert Composition.parse(composition.formula) == composition


def test_excess_nickel_adds_no_carriers_and_a_vacancy_on_a_removes_them():
    compositions = [Composition.parse(text) for text in ("TiNi1.05Sn", "Nb0.8CoSb", "TiNiSn0.9Sb0.1")]
    assert [(c.electrons, c.band_electrons) for c in compositions] == [(18.5, 18), (18, 18), (18.1, 18.1)]


def test_family_forgets_which_element_is_the_host():
    first, second = map(Composition.parse, ["Zr0.6Hf0.4NiSn", "Hf0.6Zr0.4NiSn"])
    assert first.material != second.material
    assert first.family == second.family


PIECES = [*"0123456789.,()[]{} _$e-+x", "Nb", "Ti", "Fe", "Sb", "Mn", "Cr", "Ni", "Sn", "NbFeSb", "0.5", "₂", "1e400"]


@given(st.text(max_size=30) | st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_is_read_or_refused_cleanly(text):
    with contextlib.suppress(FormulaError):
        composition = Composition.parse(text)
        assert 10 < composition.electrons < 32
        assert Composition.parse(composition.formula).host == composition.host
