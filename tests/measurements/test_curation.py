import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import PUBLIC, serving

from hhscreen.chemistry.composition import parse_all
from hhscreen.chemistry.hull import OTHER_STRUCTURE
from hhscreen.measurements import curation, public
from hhscreen.measurements.neighbours import Neighbours
from hhscreen.measurements.sources import Source, obtain
from hhscreen.runtime.errors import InputError
from hhscreen.runtime.fingerprint import rows_fingerprint

KELVIN = np.array([320.0, 420, 520, 620])


def curve(label, sample, doi, slope, source="Starrydata", digitised=True):
    names = {"label": label, "sample": sample, "doi": doi, "source": source, "digitised": digitised}
    return pd.DataFrame(names | {"temperature_K": KELVIN, "zT": slope * KELVIN / 1000, "year": 2010.0})


def curated(*curves, paper_form=False):
    points = pd.concat(curves, ignore_index=True)
    accepted, rejected = curation.curate(points, ["CaAgSb"], paper_form)
    assert len(accepted) + len(rejected) == len(points)
    return curation.merge_papers(curation.merge_by_paper(accepted)), rejected.groupby("sample")["reason"].first()


def test_replicates_merge_by_paper_and_then_over_papers():
    samples = [("a", 0.1), ("a", 0.2), ("a", 0.9), ("b", 0.4), ("c", 0.8)]
    merged, _ = curated(*(curve("NiZrSn", f"s{i}", f"https://doi.org/10.1/{d}", s) for i, (d, s) in enumerate(samples)))
    assert merged["temperature_K"].tolist() == [350, 400, 450, 500, 550, 600]
    assert merged["zT"].to_numpy() == pytest.approx(0.4 * merged["temperature_K"] / 1000)
    assert merged.loc[0, ["formula", "papers", "doi"]].tolist() == ["ZrNiSn", 3, "10.1/a; 10.1/b; 10.1/c"]


def test_each_dropped_curve_has_its_reason():
    merged, reasons = curated(
        curve("ZrNiSn", "kept", "10.1/a", 0.5),
        curve("ZrNiSn", "reprint", "10.1/b", 0.502),
        curve("ZrNiSn", "other set", "10.1/A", 0.4, source="sysTEm"),
        curve("Bi2Te3", "telluride", "", 1),
        curve("CaAgSb", "orthorhombic", "", 1),
        curve("TiNiSn", "Starrydata 12054", "", 1),
        curve("Nb0.83CoSb", "vacancies", "", 1),
        paper_form=True,
    )
    assert set(merged["formula"]) == {"ZrNiSn"}
    assert reasons["reprint"] == reasons["other set"] == "repeats the curve of kept"
    for sample, word in {
        "telluride": "half-Heusler",
        "orthorhombic": "structure",
        "Starrydata 12054": "mislabelled",
        "vacancies": "paper",
    }.items():
        assert word in reasons[sample]


def test_the_labs_rows_keep_their_temperatures_and_its_word_on_structure_stands():
    merged, reasons = curated(curve("CaAgSb", "mine", "", 1, "lab.csv", digitised=False))
    assert reasons.empty
    assert merged["temperature_K"].tolist() == KELVIN.tolist()


def test_the_nearest_compositions_come_with_their_zt_and_source():
    merged, _ = curated(curve("ZrNiSn", "1", "10.1/a", 0.5), curve("Nb0.8Ti0.2FeSb", "2", "10.1/b", 1))
    columns = Neighbours(merged).columns(parse_all(["Nb0.9Ti0.1FeSb", "ZrNiSn"]), np.array([510.0, 400]))
    assert columns["measured"] == [False, True]
    assert columns["nearest"][0].startswith("Nb0.8Ti0.2FeSb zT 0.50 at 500 K (10.1/b); ZrNiSn")


def test_sources_are_downloaded_checked_and_cached(tmp_path, monkeypatch):
    monkeypatch.delenv("HHSCREEN_DATA_DIR", raising=False)
    sources = {"one": Source("pinned/one.csv", hashlib.sha256(b"rows").hexdigest())}
    with (
        serving(lambda *_: (200, "tampered", {})) as url,
        pytest.raises(InputError, match=r"(?s)HHSCREEN_DATA_DIR.*pinned/one\.csv"),
    ):
        obtain(tmp_path, sources, url)
    with serving(lambda *_: (200, "rows", {})) as url:
        obtain(tmp_path, sources, url)
    assert obtain(tmp_path, sources, url)["one"].read_text() == "rows"  # the server is gone
    (tmp_path / "one.csv").write_text("edited")
    with pytest.raises(InputError, match="checksum"):
        obtain(tmp_path, sources, url)


@pytest.mark.skipif(not PUBLIC, reason="HHSCREEN_DATA_DIR does not name the public files")
def test_the_real_files_give_the_rows_that_the_released_ensemble_was_trained_on(released):
    paths = obtain(Path(PUBLIC))
    points, structures = public.read_points(paths), public.read_structures(paths["structures"])
    accepted, rejected = curation.curate(points, structures["host"][structures["structure"] == OTHER_STRUCTURE], False)
    measurements = curation.merge_papers(curation.merge_by_paper(accepted))
    assert len(accepted) + len(rejected) == len(points)
    assert (rejected["reason"] != "").all()
    assert "ZrCo0.97Pd0.03Bi" in set(measurements["formula"])  # known only by its corrected label
    assert not measurements["formula"].str.contains("MgAg").any()
    assert (measurements["doi"] != "").mean() > 0.98
    assert rows_fingerprint(measurements) == released.provenance.data_fingerprint
