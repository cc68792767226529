import contextlib
import gzip

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hhscreen.measurements import sheets
from hhscreen.measurements.formula_lists import read_formulas
from hhscreen.measurements.lab import read_file, read_folder
from hhscreen.runtime.errors import InputError

CLEAN = "formula,T (K),zT\nNb0.8Ti0.2FeSb,673.15,0.85\nZrNiSn,373.15,1.234\n"
EXPECTED = [["Nb0.8Ti0.2FeSb", 673.15, 0.85], ["ZrNiSn", 373.15, 1.234]]
CELSIUS = "Composition;Temperature [°C];ZT\r\nNb0,8Ti0,2FeSb;400;0,85\r\nZrNiSn;100;1,234\r\n"


def read(tmp_path, content, name="lab.csv"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_file(tmp_path / name)


def rows(lab):
    return lab.points[["label", "temperature_K", "zT"]].round(6).to_numpy().tolist()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.upper(),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", "\r"),
        "Run 7, March\n\n" + CLEAN.replace("\n", "\n,,\n"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CELSIUS,
        CELSIUS.encode("cp1252"),
        'formula,temperature_K,zT\nNb0.8Ti0.2FeSb,"673,15","0,85"\nZrNiSn,"373,15","1,234"\n',
        "A,A',B,B',C,C',x_A',x_B',x_C',T/K,zT\nNb,Ti,Fe,Fe,Sb,,0.2,0,,673.15,0.85\nZr,Zr,Ni,Ni,Sn,Sn,0,0,0,373.15,1.234",
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    lab = read(tmp_path, content)
    assert rows(lab) == EXPECTED
    assert lab.rejected.empty


def test_excel_with_a_title_and_a_sheet_of_notes(tmp_path):
    with pd.ExcelWriter(tmp_path / "lab.xlsx") as book:
        pd.DataFrame([["Furnace log"]]).to_excel(book, sheet_name="notes", index=False)
        pd.DataFrame(EXPECTED, columns=["Formula", "T (K)", "zT"]).to_excel(
            book, sheet_name="zT", startrow=3, index=False
        )
    assert rows(read_file(tmp_path / "lab.xlsx")) == EXPECTED


@pytest.mark.parametrize(
    ("headers", "values"),
    [
        ("Seebeck (µV/K),Electrical conductivity (S/cm),Thermal conductivity (W/mK)", "-200,1000,4"),
        ("S [V K^-1],σ (10^4 S/m),κ (W m⁻¹ K⁻¹)", "2e-4,10,4"),
        ("thermopower (mV/K),Resistivity (mΩ cm),kappa (mW/cm/K)", "0.2,1,40"),
        ("seebeck_uV_per_K,rho (µΩ·m),thermal_conductivity_W_per_mK", "200,10,4"),
    ],
)
def test_zt_from_transport_in_the_headers_units(tmp_path, headers, values):
    assert rows(read(tmp_path, f"formula,T (K),{headers}\nZrNiSn,700,{values}")) == [["ZrNiSn", 700, 0.7]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("formula,Temperature,zT\nZrNiSn,400,0.5", "'Temperature' gives no unit"),
        ("formula,T (°F),zT\nZrNiSn,400,0.5", "no unit that can be read"),
        ("formula,T (K),Seebeck,sigma (S/m),kappa (W/mK)\nZrNiSn,400,1,1,1", "'Seebeck' gives no unit"),
        ("formula,T (K),zT,ZT\nZrNiSn,400,0.5,0.6", "Keep one"),
        ("formula,zT\nZrNiSn,0.5", "no column gives the temperature"),
        ("formula,T (K),zT\nZrNiSn,400,85", "line 2: zT of 85"),
        ("formula,T (K),zT\nZrNiSn,-5,0.5", "line 2: temperature of -5 K"),
        ("formula;T (K);zT\nZrNiSn;400;1,234", "decimal or a thousands mark"),
        ("formula,T (K),zT\nZrNiSn,400,0,85", "more cells than the header"),
        ('formula,T (K),zT,sample\nZrNiSn,400,0.8,"a\nTiNiSn,400,0.5,b\n', "never closed"),
        ("formula,status\nZrNiSn,in progres", "Did you mean 'in progress'"),
        ("", "is empty"),
        ("a,b\n1,2", "no rows under a header"),
    ],
)
def test_an_ambiguous_or_impossible_file_names_the_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content).raise_errors()


def test_every_row_is_accounted_for_by_its_line(tmp_path):
    content = "title\nformula,T (K),zT,status\nZrNiSn,400,0.5,\nBi2Te3,400,1,\n\n"
    content += "TiNiSn,400,,\nTiNiSn,100,0.1,\nVFeSb,,,Did not form"
    lab = read(tmp_path, content)
    assert lab.points["line"].tolist() == [3]
    assert lab.rejected["line"].tolist() == [4, 6, 7]
    assert lab.status[["label", "status"]].to_numpy().tolist() == [["VFeSb", "did not form"]]
    assert (tmp_path / "lab.csv").read_text() == content


def test_current_starrydata_curves(tmp_path):
    content = (
        "\ufeffSID,DOI,composition,sample_id,prop_x,prop_y,unit_x,unit_y,x,y\n"
        '1,10.1/a,NiZrSn,7,Temperature,ZT,K,-,"[300,400.5]","[0.1,0.2]"\n'
        '1,10.1/a,NiZrSn,7,Temperature,Seebeck coefficient,K,V/K,"[300]","[1e-4]"\n'
    )
    lab = read(tmp_path, gzip.compress(content.encode()), "curves.csv.gz")
    assert rows(lab) == [["ZrNiSn", 300, 0.1], ["ZrNiSn", 400.5, 0.2]]
    assert lab.rejected["line"].tolist() == [3]


def test_a_folder_joins_its_files_and_takes_a_hull_table(tmp_path):
    (tmp_path / "a.csv").write_text(CLEAN)
    (tmp_path / "~$a.xlsx").write_text("lock")
    (tmp_path / "hull_distances.csv").write_text("Formula;E above hull (meV/atom)\nFeNbSb;12,5\n")
    lab = read_folder(tmp_path)
    assert rows(lab) == EXPECTED
    assert lab.hull.to_numpy().tolist() == [["NbFeSb", 0.0125]]


def test_a_file_past_the_limit_is_refused_even_when_packed(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="holds over"):
        read(tmp_path, gzip.compress(CLEAN.encode() * 100), "lab.csv.gz")


@pytest.mark.parametrize(
    "content",
    ["ZrNiSn\n\nNb0,8Ti0,2FeSb\n", "Formula\nZrNiSn\nNb0,8Ti0,2FeSb", "id;formula\n1;ZrNiSn\n2;Nb0.8Ti0.2FeSb"],
)
def test_lists_of_formulas(tmp_path, content):
    (tmp_path / "list.txt").write_text(content)
    assert [c.formula for c in read_formulas(tmp_path / "list.txt")] == ["ZrNiSn", "Nb0.8Ti0.2FeSb"]


CELLS = ["ZrNiSn", "400", "0.5", "1,5", "", '"', "nan", "1e999", "-", "\x00", "in progress", "[1]", "²"]
BODIES = st.lists(st.lists(st.sampled_from(CELLS), max_size=6).map(",".join), max_size=5).map("\n".join)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.binary(max_size=60) | BODIES.map("formula,T (K),zT,status,year\n".__add__),
    st.sampled_from(["a.csv", "a.xlsx", "a.xls", "a.gz"]),
)
def test_any_file_is_read_or_refused_cleanly(tmp_path, content, name):
    with contextlib.suppress(InputError):
        points = read(tmp_path, content, name).points
        assert points["zT"].between(0, 5).all()
