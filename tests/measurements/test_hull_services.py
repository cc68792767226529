import logging

import pandas as pd
import pytest
from support import newest, run, serving

from hhscreen.measurements.hull_services import HullServices, refresh
from hhscreen.runtime.errors import InputError

KEY = "secret-key-123"
OQMD = [("FeNbSb", -0.05), ("NbFeSb", 0.3), ("CoSbTa", 0.2), ("NiSnZr", None), ("KOH", 0.0)]
MP = [("NbFeSb", 0.01), ("TaCoSb", None), ("ZrNiSn", 0.0)]
OLD = pd.DataFrame({"host": ["VFeSb"], "oqmd": [0.1], "mp": [0.2]})


class Services:
    """Both databases, with their quirks: pages in no set order, a flag that never turns false, passing faults."""

    def __init__(self, mp_fault=None):
        self.calls, self.mp_fault = 0, mp_fault

    def __call__(self, path, query, headers):
        self.calls += 1
        if path == "/mp" and self.mp_fault:
            return *self.mp_fault, {}
        if self.calls % 4 == 0:
            return (429, {}, {"Retry-After": "0"}) if path == "/mp" else (502, "Bad gateway", {})
        if path == "/mp":
            assert headers["x-api-key"] == KEY
            assert query["batch_id_not_eq"] == "gnome_r2scan_statics"
            page = MP[int(query["_skip"]) :][: int(query["_limit"])]
            return (
                200,
                {"data": [{"formula_pretty": f, "energy_above_hull": e} for f, e in page], "meta": {"total_doc": 3}},
                {},
            )
        assert "x-api-key" not in headers
        rows = [{"entry_id": i, "name": name, "stability": value} for i, (name, value) in enumerate(OQMD)]
        start, end = int(query["offset"]), int(query["offset"]) + int(query["limit"])
        page = (rows[::-1] if self.calls == 5 else rows)[start:end]
        meta = {"data_available": len(rows), "more_data_available": True}
        return 200, {"links": {"next": "more" if end < len(rows) else None}, "data": page, "meta": meta}, {}


def settings(url):
    return HullServices(oqmd_url=f"{url}oqmd", mp_url=f"{url}mp", page_size=2, attempts=3, first_wait=0)


def test_a_refresh_survives_the_quirks(monkeypatch):
    monkeypatch.setenv("MP_API_KEY", KEY)
    with serving(Services()) as url:
        table = refresh(settings(url), OLD).set_index("host")
    assert table["oqmd"].dropna().to_dict() == {"NbFeSb": 0, "TaCoSb": 0.2}
    assert table["mp"].dropna().to_dict() == {"NbFeSb": 0.01, "ZrNiSn": 0}


def test_without_a_key_the_old_materials_project_values_stay(monkeypatch):
    monkeypatch.delenv("MP_API_KEY", raising=False)
    with serving(Services()) as url:
        assert refresh(settings(url), OLD).set_index("host")["mp"].dropna().to_dict() == {"VFeSb": 0.2}


@pytest.mark.parametrize(
    ("fault", "calls"), [((401, {"detail": f"bad {KEY}"}), 1), ((429, {"version": "blocked"}), 1), ((504, ""), 3)]
)
def test_final_faults_are_not_retried_and_never_show_the_key(monkeypatch, caplog, fault, calls):
    monkeypatch.setenv("MP_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    with serving(services := Services(fault)) as url, pytest.raises(InputError, match=str(fault[0])) as error:
        refresh(settings(url), OLD)
    assert services.calls == calls
    assert KEY not in str(error.value) + caplog.text


@pytest.mark.slow
def test_the_pipeline_replaces_the_table_only_on_success(study, monkeypatch):
    monkeypatch.setenv("MP_API_KEY", KEY)
    before = newest(study, "hull_distances.parquet")
    for services in (Services((403, {})), Services()):
        assert newest(study, "hull_distances.parquet") == before
        with serving(services) as url:
            params = ",".join(f"hull_refresh.{name}={value}" for name, value in settings(url))
            run(
                "kedro",
                "run",
                "--env=demo",
                "--pipeline=hull_refresh",
                f"--params={params}",
                cwd=study,
                ok=not services.mp_fault,
            )
    assert len(pd.read_parquet(newest(study, "hull_distances.parquet"))) == 3
    assert not any(KEY.encode() in path.read_bytes() for path in study.rglob("*") if path.is_file())
