"""Fresh 1:1:1 hull distances from OQMD and the Materials Project."""

import logging
import os
import time
from collections.abc import Iterable
from typing import Any

import pandas as pd
import requests
from pydantic import NonNegativeFloat, PositiveInt

from hhscreen.chemistry.hull import host_of
from hhscreen.runtime.errors import InputError
from hhscreen.runtime.settings import Settings

TRANSIENT = {429, 500, 502, 503, 504}
LONGEST_WAIT = 300

logger = logging.getLogger(__name__)


class HullServices(Settings):
    oqmd_url: str
    mp_url: str
    page_size: PositiveInt = 1000
    attempts: PositiveInt = 6
    first_wait: NonNegativeFloat = 2  # seconds; it doubles with each attempt
    timeout: NonNegativeFloat = 120


def refresh(services: HullServices, old: pd.DataFrame) -> pd.DataFrame:
    """Each host's smallest distance by database. Without MP_API_KEY, the `mp` column stays as in `old`."""
    if key := os.environ.get("MP_API_KEY", "").strip():
        mp = _materials_project(services, key)
    else:
        logger.warning("MP_API_KEY is not set, so the Materials Project's distances are not refreshed")
        mp = old.set_index("host")["mp"].dropna()
    return pd.DataFrame({"oqmd": _oqmd(services), "mp": mp}).rename_axis("host").reset_index()


def _oqmd(services: HullServices) -> pd.Series:
    """Rows have no set order, so pages may overlap and skip: pass over them again until all are seen."""
    query = {
        "fields": "name,entry_id,spacegroup,delta_e,stability",
        "filter": "generic=ABC AND ntypes=3",
        "limit": services.page_size,
    }
    entries: dict[int, tuple[str, float | None]] = {}
    for _ in range(services.attempts):
        offset, more = 0, True
        while more:
            page = _get("OQMD", services.oqmd_url, query | {"offset": offset}, {}, services)
            entries |= {row["entry_id"]: (row["name"], row["stability"]) for row in page["data"]}
            offset, more = offset + len(page["data"]), bool(page["links"]["next"] and page["data"])
            logger.info("OQMD: %d of %d entries", len(entries), page["meta"]["data_available"])
        if len(entries) >= page["meta"]["data_available"]:
            return _smallest("OQMD", entries.values())
    raise _failure("OQMD", f"gave {len(entries)} of {page['meta']['data_available']} entries")


def _materials_project(services: HullServices, key: str) -> pd.Series:
    name = "The Materials Project"
    if not (key.isascii() and key.isprintable()):
        raise InputError("MP_API_KEY holds a character that no key has. Copy it again.")
    query = {
        "formula": "ABC",
        "deprecated": "false",
        "batch_id_not_eq": "gnome_r2scan_statics",  # those entries are for non-commercial use only
        "_fields": "material_id,formula_pretty,energy_above_hull,symmetry",
        "_limit": min(services.page_size, 1000),
    }
    rows: list[dict] = []
    while True:
        page = _get(name, services.mp_url, query | {"_skip": len(rows)}, {"x-api-key": key}, services)
        rows += page["data"]
        if not page["data"] or len(rows) >= page["meta"]["total_doc"]:
            return _smallest(name, [(row["formula_pretty"], row["energy_above_hull"]) for row in rows])


def _get(name: str, url: str, query: dict, headers: dict, services: HullServices) -> Any:
    """One page. No message quotes the reply, which could echo the key, and no redirect may carry it away."""
    for attempt in range(1, services.attempts + 1):
        wait = services.first_wait * 2 ** (attempt - 1)
        try:
            reply = requests.get(url, query, headers=headers, timeout=services.timeout, allow_redirects=not headers)
            if reply.status_code == 200 and "data" in (page := reply.json()):
                return page
            fault = f"answered with status {reply.status_code}"
            if reply.status_code not in TRANSIENT or '"blocked"' in reply.text:
                raise _failure(name, fault + "; check MP_API_KEY" * (reply.status_code in (401, 403)))
            asked = reply.headers.get("Retry-After", "")
            wait = max(wait, int(asked)) if asked.isdecimal() else wait
        except requests.RequestException as error:
            fault = f"did not answer ({type(error).__name__})"
        if attempt < services.attempts:
            time.sleep(min(wait, LONGEST_WAIT))
    raise _failure(name, fault)


def _smallest(name: str, entries: Iterable[tuple[str, float | None]]) -> pd.Series:
    table = pd.DataFrame([(host_of(f), d) for f, d in entries], columns=["host", "distance"]).dropna()
    if table.empty:
        raise _failure(name, "gave no half-Heusler host")
    return table.groupby("host")["distance"].min().astype(float).clip(lower=0)


def _failure(name: str, cause: str) -> InputError:
    return InputError(f"{name} {cause}. The old hull table stays in use; try again later.")
