"""The lab's own files: measurements, sample status and hull distances. They are only ever read."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from hhscreen.chemistry.composition import Composition
from hhscreen.chemistry.hull import host_of
from hhscreen.measurements.curation import COLDEST, HIGHEST_ZT, HOTTEST, POINT_COLUMNS
from hhscreen.measurements.headers import only, recognise
from hhscreen.measurements.sheets import SUFFIXES, Sheet, plain, read_sheets
from hhscreen.measurements.sources import SOURCES
from hhscreen.runtime.errors import InputError, did_you_mean

HULL_FILE = "hull_distances"
WITHHELD = ("did not form", "in progress")
_STARRYDATA = {"composition", "prop x", "prop y", "unit x", "x", "y"}
_PAPER_COLUMNS = [key for site in "ABC" for key in (site, f"{site}'", f"x{site}")]
# SI bounds on what any thermoelectric can show. A value past them means a wrong unit or a slip.
_POSSIBLE = {
    "temperature": (1, HOTTEST, "K"),
    "zT": (0, HIGHEST_ZT, ""),
    "seebeck": (-2e-3, 2e-3, "V/K"),
    "thermal conductivity": (0.05, 500, "W/mK"),
    "electrical conductivity": (1e-6, 1e8, "S/m"),
    "resistivity": (1e-8, 1e6, "Ω m"),
}

Record = dict[str, Any]


class Unusable(ValueError):
    """A row that may be right, but that the models cannot use."""


@dataclass(frozen=True, eq=False)
class LabData:
    points: pd.DataFrame  # `label` is the canonical formula
    status: pd.DataFrame  # samples that are not to be proposed again
    rejected: pd.DataFrame  # `is_error` marks a value that cannot be right
    hull: pd.DataFrame

    @classmethod
    def of(cls, records: list[Record], hull: list[Record] | None = None) -> Self:
        def table(key: str, columns: list[str]) -> pd.DataFrame:
            return pd.DataFrame([record for record in records if key in record], columns=columns)

        return cls(
            table("zT", [*POINT_COLUMNS, "digitised", "line"]),
            table("status", ["label", "status", "sample"]),
            table("reason", ["source", "line", "label", "reason", "is_error"]),
            pd.DataFrame(hull or [], columns=["host", "own"]),
        )

    def raise_errors(self) -> None:
        errors = self.rejected[self.rejected["is_error"].astype(bool)]
        if len(errors):
            lines = "".join(f"\n  {describe(row)}" for row in errors.head(5).to_dict("records"))
            raise InputError(f"Correct {len(errors)} row(s) that cannot be right:{lines}")


def describe(rejected: Record) -> str:
    return f"{rejected['source']}, line {rejected['line']:.0f}: {rejected['reason']}"


def read_folder(folder: Path) -> LabData:
    """Every table directly in `folder`, but for hidden files, Office's lock files and the public sources."""
    public = {source.name for source in SOURCES.values()}
    paths = [
        path for path in sorted(folder.glob("[!.~]*")) if path.suffix.lower() in SUFFIXES and path.name not in public
    ]
    hull_files = [path for path in paths if path.stem.lower() == HULL_FILE]
    records = [record for path in paths if path not in hull_files for record in _records(path)]
    return LabData.of(records, [record for path in hull_files for record in _hull_records(path)])


def read_file(path: Path) -> LabData:
    return LabData.of(list(_records(path)))


def _is_header(cells: list[str]) -> bool:
    found = recognise(cells)
    return len(found) > 1 and ("formula" in found or {"A", "B", "C"} <= found.keys())


def _records(path: Path) -> Iterator[Record]:
    sheets = read_sheets(path, _is_header)
    if not any(sheet.rows for sheet in sheets):
        raise InputError(
            f"{path} has no rows under a header. It needs a column `formula`, or the paper's A, A', … "
            "columns, with `T (K)` and `zT`, or with `status`."
        )
    for sheet in sheets:
        try:
            is_starrydata = set(map(plain, sheet.header)) >= _STARRYDATA
            read_row = _curve_reader(sheet) if is_starrydata else _row_reader(sheet)
        except InputError as error:
            raise InputError(f"{sheet.name}: {error}.") from error
        for line, cells in sheet.rows:
            where = {"source": sheet.name, "line": line}
            try:
                sheet.check_width(cells)
                yield from [where | record for record in read_row(cells)]
            except ValueError as error:
                is_error = type(error) is InputError and not is_starrydata
                yield where | {"label": " ".join(cells)[:200], "reason": str(error), "is_error": is_error}


def _row_reader(sheet: Sheet) -> Callable[[list[str]], list[Record]]:
    found = recognise(sheet.header)
    identity = ["formula"] if "formula" in found else _PAPER_COLUMNS
    conduction = "resistivity" if "electrical conductivity" not in found else "electrical conductivity"
    transport = ["seebeck", conduction, "thermal conductivity"]
    can_compute = "zT" not in found or all(any(c.factor for c in found.get(key, [])) for key in transport)
    is_status_list = "status" in found and not {"zT", "seebeck"} & found.keys()
    needed = [] if is_status_list else ["temperature", *(transport if can_compute else [])]
    if missing := [key for key in identity + needed if key not in found]:
        raise InputError(
            f"no column gives the {', '.join(missing)}. Give a temperature, and zT or else the Seebeck "
            "coefficient and both conductivities"
        )
    optional = [key for key in ("zT", "doi", "year", "status") if key in found]
    columns = {key: only(found, key) for key in identity + needed + optional}
    columns |= {"sample": found["sample"][0]} if "sample" in found else {}
    number = sheet.number_reader(c.position for k, c in columns.items() if k in _POSSIBLE or k[0] == "x")

    def read(cells: list[str]) -> list[Record]:
        text = {key: cells[column.position] for key, column in columns.items()}

        def value(key: str) -> float:
            column = columns[key]
            try:
                return number(text[key]) * (column.factor or 1) + column.offset
            except ValueError as error:
                raise type(error)(f"{column.header}: {error}") from error

        formula = Composition.parse(text["formula"] if "formula" in text else _paper_formula(text, value)).formula
        record: Record = {"label": formula, "sample": text.get("sample", "")}
        status = plain(text.get("status", "")).replace("-", " ")
        if status in WITHHELD:
            return [record | {"status": status}]
        if status not in ("", "measured", "done") or is_status_list:
            kind = Unusable if status in ("", "measured", "done") else InputError
            raise kind(f"status {status!r} withholds nothing. {did_you_mean(status, WITHHELD)}")
        if text.get("zT") or not can_compute:
            zT = _possible("zT", value("zT"))
        kelvin = _possible("temperature", value("temperature"))
        if not text.get("zT"):
            seebeck, carrier, kappa = (_possible(key, value(key)) for key in transport)
            sigma = 1 / carrier if conduction == "resistivity" else carrier
            zT = _possible("zT", seebeck**2 * sigma * kelvin / kappa)
            if zT < 1e-9 and seebeck:
                raise InputError(f"these values give a zT of {zT:.1g}; check the units in the headers")
        if kelvin < COLDEST:
            raise Unusable(f"{kelvin:g} K is below {COLDEST} K, where the models begin")
        year = float(text["year"]) if text.get("year", "").isdecimal() else float("nan")
        point = {"temperature_K": kelvin, "zT": zT, "doi": text.get("doi", ""), "year": year}
        return [record | point | {"digitised": False}]

    return read


def _possible(key: str, value: float) -> float:
    low, high, unit = _POSSIBLE[key]
    if not low <= value <= high:
        raise InputError(
            f"{key} of {value:.4g} {unit}".strip() + f" is outside {low:g} to {high:g}; check it and its unit"
        )
    return value


def _paper_formula(text: dict[str, str], value: Callable[[str], float]) -> str:
    formula = ""
    for site in "ABC":
        host, dopant = text[site].capitalize(), text[f"{site}'"].capitalize().strip("-")
        x = value(f"x{site}") if text[f"x{site}"].strip("-") or dopant not in ("", host) else 0
        if not 0 <= x <= 1 or (x and not dopant):
            raise InputError(f"site {site} needs a dopant and a concentration from 0 to 1, and has {x:g}")
        formula += f"{host}{1 - x:.6f}{dopant}{x:.6f}" if x else host
    return formula


def _curve_reader(sheet: Sheet) -> Callable[[list[str]], list[Record]]:
    """Starrydata's current format: one curve a row, of any property and any material."""
    names = [plain(name) for name in sheet.header]

    def read(cells: list[str]) -> list[Record]:
        row = dict(zip(names, cells, strict=False))
        if (plain(row["prop x"]), plain(row["prop y"]), plain(row["unit x"])) != ("temperature", "zt", "k"):
            raise Unusable("is not a curve of zT against temperature in K")
        record = {
            "label": Composition.parse(row["composition"]).formula,
            "sample": f"Starrydata {row['sample id']}" if row.get("sample id") else row["composition"],
            "doi": row.get("doi", ""),
            "year": float("nan"),
            "digitised": True,
        }
        try:
            points = [(float(x), float(y)) for x, y in zip(json.loads(row["x"]), json.loads(row["y"]), strict=True)]
        except (TypeError, ValueError, RecursionError) as error:
            raise Unusable("x and y are not two lists of numbers of one length") from error
        if not points:
            raise Unusable("has no points")
        return [record | {"temperature_K": kelvin, "zT": zT} for kelvin, zT in points]

    return read


def _hull_records(path: Path) -> Iterator[Record]:
    def positions(header: list[str]) -> list[int]:
        names = [plain(name) for name in header]
        hosts = [i for i, name in enumerate(names) if name in ("host", "formula", "composition")]
        return hosts[:1] + [i for i, name in enumerate(names) if "hull" in name and i not in hosts][:1]

    sheets = read_sheets(path, lambda header: len(positions(header)) == 2)
    if not sheets:
        raise InputError(f"{path} needs the columns `host` and `hull distance (eV/atom)`.")
    for sheet in sheets:
        host, distance = positions(sheet.header)
        unit, number = plain(sheet.header[distance]), sheet.number_reader([distance])
        if "ev" not in unit:
            raise InputError(f"{sheet.name}: add the unit, eV/atom or meV/atom, to {sheet.header[distance]!r}.")
        for line, cells in sheet.rows:
            try:
                sheet.check_width(cells)
                if (name := host_of(cells[host])) is None:
                    raise ValueError(f"{cells[host]!r} is not a 1:1:1 host")
                yield {"host": name, "own": max(0, number(cells[distance]) / (1000 if "mev" in unit else 1))}
            except ValueError as error:
                raise InputError(f"{sheet.name}, line {line}: {error}. Correct or remove the row.") from error
