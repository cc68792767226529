import json
import shutil

import pandas as pd
import pytest
from support import newest

from hhscreen.reporting.page import render

HOSTILE = "</script><img src=x onerror=window.attacked=1>"


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="Chromium is not installed")
def test_the_report_works_offline_and_keeps_text_as_text(demo, ensemble, measurements, tmp_path):
    from playwright.sync_api import sync_playwright

    shortlist = pd.read_csv(newest(demo, "shortlist.csv"), na_values="unknown").assign(flags=HOSTILE)
    shortlist.loc[0, "price_USD_per_kg"] = None
    summary = json.loads(newest(demo, "screening_summary.json").read_text())
    (tmp_path / "report.html").write_text(render(shortlist, summary, ensemble, measurements.assign(sample=HOSTILE)))
    best = shortlist[shortlist["ranking"] == "ensemble"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
        page.goto((tmp_path / "report.html").as_uri())

        def column(number):
            return page.locator(f"#shortlist tbody td:nth-child({number})").all_inner_texts()

        assert column(2) == best["formula"].tolist()
        assert column(9)[0] == "unknown"
        assert HOSTILE in column(11)[0]
        assert HOSTILE in page.inner_text("#nearest")
        page.get_by_role("button", name="USD/kg").click()
        prices = [float(text) for text in column(9)[:-1]]
        assert prices == sorted(prices)
        page.fill("#search", "nb sb")
        assert set(column(2)) == {formula for formula in best["formula"] if "Nb" in formula and "Sb" in formula}
        page.locator("#shortlist tbody tr").last.click()
        assert page.inner_text("#candidate") == column(2)[-1]
        assert page.locator("#curves .js-plotly-plot").count() >= 2
        assert page.locator("#price .point").count() > 0
        assert f"{summary['candidates']:,}" in page.inner_text("#funnel")
        assert page.evaluate("window.attacked") is None
        assert not faults
