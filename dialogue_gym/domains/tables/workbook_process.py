"""A program that prints a workbook's sheets as JSON: python workbook_process.py FILE LIMITS [SHEET]

A workbook of a few kilobytes can ask for any amount of memory, and a library may then abort its process. So they run
in this one, which has a limit and imports nothing of the package. Rows and columns are counted from 0.
"""

import json
import re
import struct
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from functools import lru_cache, partial
from io import BytesIO
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile, is_zipfile

# A spreadsheet shows these built-in formats as its computer's region writes dates, so we choose the ISO form.
_REGIONAL_DATES = {14, 22, *range(27, 37), *range(50, 59)}
_ISO_DATE = "yyyy-mm-dd"
_MOST_RESPELT = 10_000  # in a column; a constraint has no more values
_STRICT_NAMESPACES = {
    b"purl.oclc.org/ooxml/spreadsheetml/main": b"schemas.openxmlformats.org/spreadsheetml/2006/main",
    b"purl.oclc.org/ooxml/officeDocument/": b"schemas.openxmlformats.org/officeDocument/2006/",
}
_TABLE, _OFFICE, _TEXT, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "text", "style")
)


@dataclass
class _Sheet:
    rows: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    merged: list[tuple[int, int, int, int]] = field(default_factory=list)  # top, left, bottom, right
    uncalculated: set[int] = field(default_factory=set)  # columns with formulas that have no saved value
    respelt: dict[int, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))  # stored text to shown

    def put(self, row: int, column: int, stored: str, shown: str) -> None:
        if shown != stored:
            if stored == "0" and shown.strip().endswith("-"):  # an accountant's zero is no empty cell
                shown = stored
            elif len(self.respelt[column]) < _MOST_RESPELT:
                self.respelt[column][stored] = shown.strip()
        if shown.strip():
            self.rows[row][column] = sys.intern(shown)


_Sheets = Iterator[tuple[str, bool, Callable[[], _Sheet]]]  # each one's name, whether it is visible, and its reader


def _plain(value: object) -> str:
    """A value without its format."""
    match value:
        case bool():
            return str(value).lower()
        case float():
            return str(int(value)) if value.is_integer() else f"{value:.15g}"  # a spreadsheet shows 15 digits
        case datetime():
            value += timedelta(milliseconds=500)
            return f"{value.date()} {_plain(value.time().replace(microsecond=0))}".removesuffix(" 00:00")
        case time():
            return _plain(timedelta(0, value.second, value.microsecond, 0, value.minute, value.hour)).zfill(5)
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            sign = "-" * (value < timedelta(0))
            return f"{sign}{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * bool(seconds)
    return str(value)


def _format_code(number: int, own: dict[int, str]) -> str:
    """An Excel number format, or "" for those that leave a value as it is."""
    from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format

    code = _ISO_DATE if number in _REGIONAL_DATES else own.get(number) or BUILTIN_FORMATS.get(number, "")
    if code == BUILTIN_FORMATS[44]:  # openpyxl's copy lacks its semicolons
        code = code.replace("_)_(", "_);_(").replace("\\)_(", "\\);_(")
    if is_date_format(code):
        return re.sub(r"(?i)(?<=[dmyh])\.", r"\\.", code)  # xlfmt would drop the dots of dd.mm.yyyy
    return "" if code.lower() in ("general", "@") else code


def _texts(value: Any, code: str, from_1904: bool) -> tuple[str, str]:
    """An Excel cell as it is stored, and as it is shown."""
    if not code or isinstance(value, bool):
        return (value, value) if isinstance(value, str) else (_plain(value),) * 2
    return _formatted(value, code, from_1904)


@lru_cache(100_000)
def _formatted(value: Any, code: str, from_1904: bool) -> tuple[str, str]:
    from openpyxl.styles.numbers import is_date_format, is_timedelta_format
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
    from xlfmt import format_value

    stored = _plain(value)
    with suppress(ArithmeticError, ValueError):  # such as a date past the year 9999, which no sheet can show
        if isinstance(value, int | float) and is_date_format(code):
            stored = _plain(from_excel(value, MAC_EPOCH if from_1904 else WINDOWS_EPOCH, is_timedelta_format(code)))
        if code != _ISO_DATE:
            value = value / timedelta(days=1) if isinstance(value, timedelta) else value
            return stored, str(format_value(value, code, from_1904))
    return stored, stored


def _xlsx(data: bytes) -> _Sheets:
    """By openpyxl's streaming parser. Its `load_workbook` keeps an object for each cell, and fails on odd fonts."""
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.utils.escape import unescape
    from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

    class Parser(WorkSheetParser):
        def parse_cell(self, element: Element) -> dict[str, Any]:
            cell: dict[str, Any] = super().parse_cell(element)
            # A formula that gave empty text has the type "str".
            if cell["value"] is None and cell["data_type"] != "str" and element.find(FORMULA_TAG) is not None:
                cell["uncalculated"] = True
            return cell

    def is_hidden(attributes: dict[str, str], size: str) -> bool:
        return attributes.get("hidden") in ("1", "true") or float(attributes.get(size) or 1) == 0

    def read(part: str) -> _Sheet:
        sheet, parser = _Sheet(), Parser(book.archive.open(part), book.shared_strings, data_only=True)
        from_1904 = book.wb.epoch.year == 1904
        for number, cells in parser.parse():
            if is_hidden(parser.row_dimensions.pop(str(number), {}), "ht"):
                sheet.hidden_rows.add(number - 1)
            for cell in cells:
                if (value := cell["value"]) is not None:
                    value = unescape(value) if isinstance(value, str) and "_x" in value else value
                    code = "" if cell["data_type"] == "e" else codes.get(cell["style_id"] or 0, "")
                    sheet.put(cell["row"] - 1, cell["column"] - 1, *_texts(value, code, from_1904))
                elif "uncalculated" in cell:
                    sheet.uncalculated.add(cell["column"] - 1)
        for span in parser.column_dimensions.values():
            if is_hidden(span, "width"):
                sheet.hidden_columns.update(range(int(span["min"]) - 1, int(span.get("max", span["min"]))))
        spans = parser.merged_cells.mergeCell if parser.merged_cells else ()
        sheet.merged = [(s.min_row - 1, s.min_col - 1, s.max_row - 1, s.max_col - 1) for s in spans]
        return sheet

    book = ExcelReader(_without_strict_namespaces(data), read_only=True, keep_links=False)
    book.read_manifest()
    book.read_strings()
    book.read_workbook()
    styles = fromstring(book.archive.read("xl/styles.xml") if "xl/styles.xml" in book.valid_files else "<none/>")
    own = {int(one.attrib["numFmtId"]): one.attrib["formatCode"] for one in styles.iterfind("{*}numFmts/*")}
    codes = dict(enumerate(_format_code(int(xf.get("numFmtId", 0)), own) for xf in styles.iterfind("{*}cellXfs/*")))
    for listed, link in book.parser.find_sheets():
        if link.Type.endswith("/worksheet"):
            yield listed.name, listed.state in (None, "visible"), partial(read, link.target)


def _without_strict_namespaces(data: bytes) -> BytesIO:
    """Excel's "Strict Open XML" has other names for the same elements, and openpyxl does not know them."""
    archive, copy = ZipFile(BytesIO(data)), BytesIO()
    if b"purl.oclc.org" not in archive.read("_rels/.rels"):
        return BytesIO(data)
    with ZipFile(copy, "w") as usual:
        for name in archive.namelist():
            part = archive.read(name)
            for old, new in _STRICT_NAMESPACES.items():
                part = part.replace(old, new)
            usual.writestr(name, part)
    return copy


def _xls(data: bytes) -> _Sheets:
    import xlrd

    def read(source: Any) -> _Sheet:
        sheet = _Sheet(
            hidden_rows={row for row, info in source.rowinfo_map.items() if info.hidden},
            hidden_columns={at for at, info in source.colinfo_map.items() if info.hidden or not info.width},
            merged=[(top, left, below - 1, beyond - 1) for top, below, left, beyond in source.merged_cells],
        )
        for row in range(source.nrows):
            for at, cell in enumerate(source.row(row)):
                if cell.value != "" and cell.ctype != xlrd.XL_CELL_ERROR:
                    value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
                    sheet.put(row, at, *_texts(value, codes.get(cell.xf_index, ""), bool(book.datemode)))
        return sheet

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=sys.stderr)
    own = {number: one.format_str for number, one in book.format_map.items()}
    codes = dict(enumerate(_format_code(xf.format_key, own) for xf in book.xf_list))
    for source in book.sheets():
        yield source.name, not source.visibility, partial(read, source)


def _xlsb(data: bytes) -> _Sheets:
    """No library tells what is hidden or formatted in these, so that comes from the records of [MS-XLSB] 2.4."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    def records(part: str) -> Iterator[tuple[int, bytes]]:
        stream = BytesIO(archive.read(part) if part in archive.namelist() else b"")
        while (kind := varint(stream)) >= 0:
            yield kind, stream.read(varint(stream))

    def varint(stream: BytesIO) -> int:
        byte = stream.read(1)
        return -1 if not byte else byte[0] if byte[0] < 128 else byte[0] - 128 + (varint(stream) << 7)

    def text(body: bytes, start: int) -> str:
        return body[start + 4 : start + 4 + 2 * struct.unpack_from("<I", body, start)[0]].decode("utf-16-le")

    def read(name: str, part: str) -> _Sheet:
        source = book.get_sheet_by_name(name, load_merged_cells=True)
        sheet = _Sheet(merged=[(*first, *last) for first, last in source.merged_cell_ranges])
        values, row = source.to_python(skip_empty_area=False), 0
        for kind, body in records(part):
            if kind == 0:  # BrtRowHdr
                row, _, _, flags = struct.unpack_from("<IIHH", body)
                sheet.hidden_rows.update([row] if flags & 0x1000 else [])
            elif kind == 60:  # BrtColInfo
                first, last, width, _, flags = struct.unpack_from("<IIIIH", body)
                sheet.hidden_columns.update(range(first, last + 1) if flags & 1 or not width else [])
            elif 2 <= kind <= 11:  # a cell with a value
                at, style = struct.unpack_from("<II", body)
                with suppress(IndexError):  # an error value beyond the last that the library gives
                    sheet.put(row, at, *_texts(values[row][at], codes.get(style & 0xFFFFFF, ""), False))
        return sheet

    archive, book = ZipFile(BytesIO(data)), CalamineWorkbook.from_filelike(BytesIO(data))
    styles = list(records("xl/styles.bin"))
    own = {struct.unpack_from("<H", body)[0]: text(body, 2) for kind, body in styles if kind == 44}  # BrtFmt
    of_cells = next((at for at, (kind, _) in enumerate(styles) if kind == 617), 0)  # BrtBeginCellXFs
    numbers = (struct.unpack_from("<H", body, 2)[0] for kind, body in styles[of_cells:] if kind == 47)  # BrtXF
    codes = dict(enumerate(_format_code(number, own) for number in numbers))
    parts = {link.get("Id"): link.attrib["Target"] for link in fromstring(archive.read("xl/_rels/workbook.bin.rels"))}
    links = [text(body, 8) for kind, body in records("xl/workbook.bin") if kind == 156]  # BrtBundleSh
    for listed, link in zip(book.sheets_metadata, links, strict=True):
        if listed.typ == SheetTypeEnum.WorkSheet:
            part = "xl/" + parts[link].removeprefix("/xl/")
            yield listed.name, listed.visible == SheetVisibleEnum.Visible, partial(read, listed.name, part)


def _ods(data: bytes) -> _Sheets:
    """An OpenDocument file holds the text that each cell shows, and says in attributes what is hidden or merged."""
    hidden_styles, sheet, row, column = set(), _Sheet(), 0, 0
    folded: list[bool] = []  # the groups of rows or columns that are open at this point of the file
    archive = ZipFile(BytesIO(data))
    for event, element in iterparse(archive.open("content.xml"), ("start", "end")):
        tag = element.tag.removeprefix(_TABLE)
        if tag in ("table-row-group", "table-column-group"):
            folded = [*folded, element.get(_TABLE + "display") == "false"] if event == "start" else folded[:-1]
        elif event == "start":
            continue
        elif tag in ("table-column", "table-row"):
            is_hidden = any(folded) or element.get(_TABLE + "visibility", "visible") != "visible"
            if tag == "table-column":
                columns = range(column, column := column + _count(element, "columns-repeated"))
                sheet.hidden_columns.update(columns if is_hidden else ())
            else:
                rows = range(row, row := row + _count(element, "rows-repeated"))
                if _put_ods_row(element, rows, sheet) and is_hidden:
                    sheet.hidden_rows.update(rows)
                element.clear()
        elif tag == _STYLE + "style" and element.find(f"*[@{_TABLE}display='false']") is not None:
            hidden_styles.add(element.get(_STYLE + "name"))
        elif tag == "table" and (name := element.get(_TABLE + "name")):
            yield name, element.get(_TABLE + "style-name") not in hidden_styles, partial(lambda read: read, sheet)
            sheet, row, column = _Sheet(), 0, 0


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


def _put_ods_row(element: Element, rows: range, sheet: _Sheet) -> bool:
    """Whether the row holds anything."""
    at = 0
    for cell in element:
        columns = range(at, at := at + _count(cell, "columns-repeated"))
        paragraphs = [_ods_text(part) for part in cell if part.tag == _TEXT + "p"]
        stored = _ods_value(cell)
        shown = "\n".join(paragraphs) if paragraphs and stored not in ("true", "false") else stored
        if not shown and not paragraphs and _TABLE + "formula" in cell.attrib:
            sheet.uncalculated.update(columns)
        down, across = _count(cell, "rows-spanned") - 1, _count(cell, "columns-spanned") - 1
        for row in rows if shown else ():
            for column in columns:
                sheet.put(row, column, stored or shown, shown)
                sheet.merged += [(row, column, row + down, column + across)] if down or across else []
    return rows.start in sheet.rows


def _ods_text(element: Element) -> str:
    if element.tag in (_TEXT + "s", _TEXT + "tab", _TEXT + "line-break"):
        return "\n" if element.tag.endswith("break") else " "
    return (element.text or "") + "".join(_ods_text(part) + (part.tail or "") for part in element)


def _ods_value(cell: Element) -> str:
    """What a cell stores, unless that is just its text."""
    if number := cell.get(_OFFICE + "value"):
        return _plain(float(number))
    if day := cell.get(_OFFICE + "date-value"):
        with suppress(ValueError):
            return _plain(datetime.fromisoformat(day))
    if clock := re.fullmatch(r"PT(\d+)H(\d+)M([\d.]+)S", cell.get(_OFFICE + "time-value", "")):
        return _plain(timedelta(hours=int(clock[1]), minutes=int(clock[2]), seconds=float(clock[3]))).zfill(5)
    return cell.get(_OFFICE + "boolean-value") or cell.get(_OFFICE + "string-value") or day or ""


def _sheets(data: bytes) -> _Sheets:
    """By the file's content, whatever its suffix."""
    if data.startswith(b"\xd0\xcf\x11\xe0") or not is_zipfile(BytesIO(data)):
        return _xls(data)
    parts = ZipFile(BytesIO(data)).namelist()
    return (_ods if "content.xml" in parts else _xlsb if "xl/workbook.bin" in parts else _xlsx)(data)


def _contents(sheet: _Sheet, max_columns: int, max_cells: int) -> dict[str, Any]:
    """Columns are now counted from the first that is in use, and rows from 1."""
    used = set().union(*sheet.rows.values()) or {0}
    left, height = min(used), len(sheet.rows)
    columns = range(left, max(used) + 1)
    size = {"height": height, "width": len(columns)}
    if len(columns) > max_columns or height * len(columns) > max_cells:
        return size
    rows = ((row + 1, sheet.rows.pop(row)) for row in sorted(sheet.rows))
    return size | {
        "rows": [(number, [cells.get(at, "") for at in columns]) for number, cells in rows],
        "hidden_rows": [row + 1 for row in sheet.hidden_rows],
        "hidden_columns": [at - left for at in columns if at in sheet.hidden_columns],
        "merged": sorted((a + 1, b - left, c + 1, d - left) for a, b, c, d in sheet.merged if b in columns),
        "uncalculated": [at - left for at in columns if at in sheet.uncalculated],
        "respelt": [sheet.respelt[at] for at in columns],
    }


def _main(file: str, limits: str, wanted: str | None = None) -> dict[str, Any]:
    memory, max_columns, max_cells = json.loads(limits)
    with suppress(ImportError, ValueError, OSError):  # Windows and macOS set no such limit
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    # openpyxl would import these if it could, and NumPy's threads alone may reserve all the memory that is allowed.
    sys.modules.update(dict.fromkeys(["numpy", "PIL"]))  # type: ignore[arg-type]
    found: dict[str, Any] = {"sheets": [], "hidden_sheets": [], "tables": []}
    for name, is_visible, read in _sheets(Path(file).read_bytes()):
        found["sheets"].append(name)
        found["hidden_sheets"] += [name] * (not is_visible)
        if name == wanted or (wanted is None and is_visible):
            sheet = read()
            if wanted or (len(sheet.rows) > 1 and len(set().union(*sheet.rows.values())) > 1):
                found["tables"].append(name)
                found |= _contents(sheet, max_columns, max_cells) if len(found["tables"]) == 1 else {}
    return found


if __name__ == "__main__":
    try:
        print(json.dumps(_main(*sys.argv[1:])))
    except (MemoryError, ModuleNotFoundError):
        raise
    except BaseException as error:  # a panic in a library is no Exception
        print(json.dumps({"error": str(error)[:200]}))
