"""A file of formulas to predict."""

from pathlib import Path

from hhscreen.chemistry.composition import Composition
from hhscreen.chemistry.formula import FormulaError
from hhscreen.measurements.headers import recognise
from hhscreen.measurements.sheets import read_lines, read_sheets
from hhscreen.runtime.errors import InputError


def read_formulas(path: Path) -> list[Composition]:
    """From a table's formula column, or else one a line. A bad one is an error, so rows never shift."""
    cells = []
    for sheet in read_sheets(path, lambda header: "formula" in recognise(header)):
        position, is_alone = recognise(sheet.header)["formula"][0].position, len(sheet.header) == 1
        for line, row in sheet.rows:
            if any(row[len(sheet.header) :]) and not is_alone:
                raise InputError(f"{sheet.name}, line {line} has more cells than the header. Quote its formula.")
            cells.append((line, ",".join(filter(None, row)) if is_alone else row[position]))
    compositions = []
    for line, text in cells or read_lines(path):
        try:
            compositions.append(Composition.parse(text))
        except FormulaError as error:
            raise InputError(f"{path}, line {line}: {error}.") from error
    return compositions
