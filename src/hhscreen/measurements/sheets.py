"""Tables as people save them: any separator, decimal mark, encoding, title rows or blank rows."""

import csv
import gzip
import io
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import charset_normalizer
import pandas as pd

from hhscreen.runtime.errors import InputError

MAX_BYTES = 500_000_000  # once unpacked
HEADER_WITHIN = 50  # lines
EXCEL = (".xlsx", ".xlsm", ".xls", ".ods")
SUFFIXES = (".csv", ".tsv", ".txt", ".gz", *EXCEL)

Row = tuple[int, list[str]]  # a line number and its cells
IsHeader = Callable[[list[str]], bool]

_EITHER_MARK = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_NUMBERS = {
    ".": re.compile(r"[+-]?((\d+|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?|\.\d+)(e[+-]?\d+)?"),
    ",": re.compile(r"[+-]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)(e[+-]?\d+)?"),
}


@dataclass(frozen=True)
class Sheet:
    name: str  # the file's, and for a workbook of several, the sheet's too
    header: list[str]
    rows: list[Row]  # none is blank or shorter than the header

    def number_reader(self, columns: Iterable[int]) -> Callable[[str], float]:
        """Reads this sheet's numbers. Its other cells tell whether the comma of 1,234 is a decimal mark."""
        cells = {_compact(row[column]) for column in columns for _, row in self.rows}
        readings = ([m for m, pattern in _NUMBERS.items() if pattern.fullmatch(cell)] for cell in cells)
        marks = {marks[0] for marks in readings if len(marks) == 1}

        def read(cell: str) -> float:
            text = _compact(cell)
            fitting = [mark for mark, pattern in _NUMBERS.items() if pattern.fullmatch(text)]
            if not fitting:
                raise ValueError(f"{cell[:40]!r} is not a number" if cell else "is empty")
            if _EITHER_MARK.fullmatch(text):
                if len(marks) > 1 or (not marks and "," in text):
                    raise InputError(f"{cell!r} may have a decimal or a thousands mark; use one mark, for decimals")
                fitting = [*marks, "."]
            thousands = "," if fitting[0] == "." else "."
            return float(text.replace(thousands, "").replace(",", "."))

        return read

    def check_width(self, cells: list[str]) -> None:
        if any(cells[len(self.header) :]):
            raise InputError("has more cells than the header; a decimal comma may have split a number")


def plain(text: str) -> str:
    """Text without its letter case, underscores, superscripts or spare blanks."""
    text = re.sub("[′’`´]", "'", text.replace("º", "°").replace("˚", "°"))
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


def read_sheets(path: Path, is_header: IsHeader) -> list[Sheet]:
    """The table under the first row that `is_header`, from a text file or from each sheet that has one."""
    try:
        is_workbook = path.suffix.lower() in EXCEL
        grids = _workbook(path) if is_workbook else {path.name: _delimited(_text(path), is_header)}
        sheets = [_below_header(name, rows, is_header) for name, rows in grids.items()]
    except InputError:
        raise
    except (OSError, EOFError, LookupError, ValueError, SyntaxError, BadZipFile, zlib.error, csv.Error) as error:
        cause = error.strerror if isinstance(error, OSError) and error.strerror else error
        raise InputError(f"{path} cannot be read: {cause}. Give a CSV, TSV or Excel file.") from error
    return [sheet for sheet in sheets if sheet]


def read_lines(path: Path) -> list[tuple[int, str]]:
    """The numbered lines of a file that has one column and no header."""
    if path.suffix.lower() in EXCEL:
        lines = [(line, " ".join(cells)) for rows in _workbook(path).values() for line, cells in rows]
    else:
        lines = list(enumerate(_text(path).splitlines(), 1))
    return [(line, text) for line, raw in lines if (text := raw.strip(' \t,;"'))]


def _compact(cell: str) -> str:
    return re.sub(r"(?<=\d)[ '](?=\d{3})", "", cell.translate(str.maketrans("−－．，", "--.,")).lower())


def _refuse_large(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} holds over {MAX_BYTES // 10**6} MB. Keep only the rows that are needed.")


def _text(path: Path) -> str:
    _refuse_large(path, path.stat().st_size)
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    _refuse_large(path, len(data))
    encodings = ["utf_8", "utf_16", "cp1252"]
    text = charset_normalizer.from_bytes(data, threshold=1, cp_isolation=encodings).best()
    if text is None:
        raise ValueError("it is not text in UTF-8, UTF-16 or Windows-1252")
    if not str(text).strip():
        raise InputError(f"{path} is empty. Add a header and rows, or remove it.")
    return str(text)


def _workbook(path: Path) -> dict[str, Iterator[Row]]:
    _refuse_large(path, path.stat().st_size)
    if path.suffix.lower() != ".xls":
        with ZipFile(path) as archive:
            _refuse_large(path, sum(entry.file_size for entry in archive.infolist()))
    from python_calamine import CalamineError

    try:
        sheets = pd.read_excel(path, None, header=None, dtype=object, na_filter=False, engine="calamine")
    except CalamineError as error:
        raise ValueError(error) from error

    def rows(table: pd.DataFrame) -> Iterator[Row]:
        # An exponent keeps a true number from being taken for one with a thousands mark.
        for line, cells in enumerate(table.to_numpy().tolist(), 1):
            yield line, [f"{c}e0" if _EITHER_MARK.fullmatch(repr(c)) else str(c) for c in cells]

    return {path.name + f" [{name}]" * (len(sheets) > 1): rows(table) for name, table in sheets.items()}


def _delimited(text: str, is_header: IsHeader) -> Iterator[Row]:
    """Rows under the separator that splits a header into the most cells."""

    def rows(separator: str) -> Iterator[Row]:
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        line = 1
        for cells in reader:
            if any("\n" in cell and separator in cell.partition("\n")[2] for cell in cells) and unclosed:
                raise ValueError(f"a quotation mark on line {line} is never closed")
            yield line, cells
            line = reader.line_num + 1

    unclosed = text.count('"') % 2
    widths = Counter({sep: len(_find_header(rows(sep), is_header)) for sep in ",\t;|"})
    return rows(widths.most_common(1)[0][0])


def _find_header(rows: Iterator[Row], is_header: IsHeader) -> list[str]:
    """Consume `rows` up to the header."""
    for line, cells in rows:
        if is_header(header := _trimmed(cells)):
            return header
        if line >= HEADER_WITHIN:
            break
    return []


def _trimmed(cells: list[str]) -> list[str]:
    return [" ".join(cell.replace("\u200b", "").replace("\ufeff", "").split()) for cell in cells]


def _below_header(name: str, rows: Iterator[Row], is_header: IsHeader) -> Sheet | None:
    header = _find_header(rows, is_header)
    if not header:
        return None
    body = ((line, _trimmed(cells) + [""] * (len(header) - len(cells))) for line, cells in rows)
    return Sheet(name, header, [(line, cells) for line, cells in body if any(cells) and cells != header])
