"""The same sheet in each format of workbook: what is hidden, merged or formatted is read as its owner sees it."""

import json
import struct
from dataclasses import dataclass, field
from xml.sax.saxutils import escape
from zipfile import ZipFile

import openpyxl
import pytest
import xlwt

from dialogue_gym.domains.drafting import draft_domain
from dialogue_gym.domains.loading import load_domain
from dialogue_gym.domains.storing import domain_to_data
from dialogue_gym.domains.tables.files import read_table


@dataclass
class Sheet:
    """A cell is text, or (number, format, how a spreadsheet shows it). Rows and columns are counted from 0."""

    rows: list
    hidden_rows: tuple = ()
    hidden_columns: tuple = ()
    merged: list = field(default_factory=list)  # top, left, bottom, right
    name: str = "Stock"
    hidden: bool = False

    def cells(self):
        for row, cells in enumerate(self.rows):
            for at, cell in enumerate(cells):
                if cell != "":
                    yield row, at, *(cell[:2] if isinstance(cell, tuple) else (cell, "General"))


def write_xlsx(path, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for sheet in sheets:
        made = book.create_sheet(sheet.name)
        made.sheet_state = "hidden" if sheet.hidden else "visible"
        for row, at, value, code in sheet.cells():
            made.cell(row + 1, at + 1, value).number_format = code
        for row in sheet.hidden_rows:
            made.row_dimensions[row + 1].hidden = True
        if columns := sheet.hidden_columns:  # as a folded group, which is one element for all of them
            made.column_dimensions.group("ABCDEFG"[min(columns)], "ABCDEFG"[max(columns)], hidden=True)
        for top, left, bottom, right in sheet.merged:
            made.merge_cells(None, top + 1, left + 1, bottom + 1, right + 1)
    book.save(path)


def write_xls(path, sheets):
    book = xlwt.Workbook()
    for sheet in sheets:
        made = book.add_sheet(sheet.name)
        made.visibility = int(sheet.hidden)
        for row, at, value, code in sheet.cells():
            made.write(row, at, value, xlwt.easyxf(num_format_str=code))
        for line in [*map(made.row, sheet.hidden_rows), *map(made.col, sheet.hidden_columns)]:
            line.hidden = True
        made.merged_ranges.extend((top, bottom, left, right) for top, left, bottom, right in sheet.merged)
    book.save(path)


def write_ods(path, sheets):
    def cell(sheet, row, at, value):
        spans = [(b - a + 1, d - c + 1) for a, c, b, d in sheet.merged if (a, c) == (row, at)]
        more = "".join(f' table:number-rows-spanned="{r}" table:number-columns-spanned="{c}"' for r, c in spans)
        more += f' office:value="{value[0]}"' if isinstance(value, tuple) else ""
        remark = "<office:annotation><text:p>a remark</text:p></office:annotation>"
        shown = escape(value[2] if isinstance(value, tuple) else value)
        return f"<table:table-cell{more}>{remark}<text:p>{shown}</text:p></table:table-cell>"

    body = ""
    for sheet in sheets:
        body += f'<table:table table:name="{sheet.name}" table:style-name="{"off" if sheet.hidden else "on"}">'
        for at in range(8):
            body += (
                f'<table:table-column table:visibility="{"collapse" if at in sheet.hidden_columns else "visible"}"/>'
            )
        for row, values in enumerate(sheet.rows):
            body += f'<table:table-row table:visibility="{"filter" if row in sheet.hidden_rows else "visible"}">'
            body += "".join(cell(sheet, row, at, value) for at, value in enumerate(values)) + "</table:table-row>"
        body += '<table:table-row table:number-rows-repeated="1048000">'
        body += '<table:table-cell table:number-columns-repeated="16384"/></table:table-row></table:table>'
    kinds = ("office", "table", "text", "style")
    names = " ".join(f'xmlns:{kind}="urn:oasis:names:tc:opendocument:xmlns:{kind}:1.0"' for kind in kinds)
    style = '<style:style style:name="off"><style:table-properties table:display="false"/></style:style>'
    with ZipFile(path, "w") as archive:
        archive.writestr("content.xml", f"<office:document-content {names}>{style}{body}</office:document-content>")


def write_xlsb(path, sheets):
    def record(kind, layout="", *values, tail=b""):
        body = struct.pack("<" + layout, *values) + tail
        sizes = (bytes([n] if n < 128 else [n % 128 + 128, n // 128]) for n in (kind, len(body)))
        return b"".join(sizes) + body

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    codes = list(dict.fromkeys(["General", *(cell[3] for sheet in sheets for cell in sheet.cells())]))
    styles = record(615, "I", len(codes)) + b"".join(
        record(44, "H", 164 + n, tail=text(c)) for n, c in enumerate(codes)
    )
    styles += record(617, "I", len(codes)) + b"".join(record(47, "HH12x", 0, 164 + n) for n in range(len(codes)))
    listed = links = b""
    with ZipFile(path, "w") as archive:
        for n, sheet in enumerate(sheets):
            listed += record(156, "II", sheet.hidden, n + 1, tail=text(f"r{n}") + text(sheet.name))
            links += f'<Relationship Id="r{n}" Type="worksheet" Target="worksheets/{n}.bin"/>'.encode()
            part = record(129) + record(148, "4I", 0, len(sheet.rows), 0, 8)
            part += b"".join(record(60, "4IH", at, at, 2000, 0, 1) for at in sheet.hidden_columns) + record(145)
            for row in range(len(sheet.rows)):
                part += record(0, "IIHH5x", row, 0, 300, 0x1000 * (row in sheet.hidden_rows))
                for _, at, value, code in (cell for cell in sheet.cells() if cell[0] == row):
                    is_text = isinstance(value, str)
                    tail = text(value) if is_text else struct.pack("<d", value)
                    part += record(6 if is_text else 5, "II", at, codes.index(code), tail=tail)
            part += record(146) + record(177, "I", len(sheet.merged))
            part += b"".join(record(176, "4I", top, bottom, left, right) for top, left, bottom, right in sheet.merged)
            archive.writestr(f"xl/worksheets/{n}.bin", part + record(178) + record(130))
        archive.writestr("xl/workbook.bin", record(143) + listed + record(144) + record(157, "26x") + record(132))
        archive.writestr("xl/_rels/workbook.bin.rels", b"<Relationships>" + links + b"</Relationships>")
        archive.writestr("xl/styles.bin", styles)


WRITERS = {"xlsx": write_xlsx, "xls": write_xls, "ods": write_ods, "xlsb": write_xlsb}
STOCK = [
    ["Name", "Margin", "Supplier", "Aisle", "Shelf"],
    ["Rake", "secret 1", "secret 2", "garden", "top"],
    ["secret 3", "secret 4", "secret 5", "secret 6", "secret 7"],
    ["Hoe", "secret 1", "secret 8", "garden", "low"],
    ["Pan", "secret 9", "secret 2", "kitchen", "top"],
]
SHOWN = [
    (731, "00000", "00731"),
    (2079460123, "000\\ 0000\\ 0000", "020 7946 0123"),
    (5085550142, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####", "(508) 555-0142"),
    (0.075, "0.0%", "7.5%"),
    (1204.5, "[$£-809]#,##0.00", "£1,204.50"),
    (3.456, '0.0" kg"', "3.5 kg"),
    (1.25, "# ?/?", "1 1/4"),
    (1, '"yes";;"no"', "yes"),
    (45413, "dddd", "Wednesday"),
    (45413, "dd.mm.yyyy", "01.05.2024"),
    (0.75, "h:mm AM/PM", "6:00 PM"),
    (1.125, "[h]:mm", "27:00"),
    (123456789012, "General", "123456789012"),
    (99, ";;;", ""),
]


@pytest.fixture(params=WRITERS)
def workbook(request, tmp_path):
    def saved(*sheets):
        path = tmp_path / f"t.{request.param}"
        WRITERS[request.param](path, sheets)
        return path

    return saved


def test_nothing_hidden_reaches_the_draft_or_the_domain(workbook, entities):
    private = Sheet([["secret a", "secret b"], ["secret c", "secret d"]], name="Wages", hidden=True)
    draft = draft_domain(workbook(Sheet(STOCK, hidden_rows=(2,), hidden_columns=(1, 2)), private))
    assert entities(draft.domain) == [{"name": r[0], "aisle": r[3], "shelf": r[4]} for r in STOCK[1:2] + STOCK[3:]]
    assert "secret" not in draft.text + json.dumps(domain_to_data(draft.domain))
    for told in ("row 3 as hidden", "'Margin', 'Supplier'. To use one, unhide", "'Wages' (hidden)"):
        assert told in " ".join(draft.notes)


def test_a_file_that_names_a_hidden_column_loads_without_it(workbook, write):
    path = workbook(Sheet(STOCK, hidden_rows=(2,), hidden_columns=(1,)))
    text = f"""version: 1\nentities: {path.name}\nkeep_rows: 3\nwordings: {{request(cut): [what do you make on it]}}
slots: {{aisle: {{constraint: true}}, cut: {{requestable: true, column: margin}}}}"""
    with pytest.warns(UserWarning, match="left out the slot 'cut'.* is hidden"):
        domain = load_domain(write("d.yaml", text))
    assert (domain.slot_names, len(domain.cells)) == (["name", "aisle"], 4)


def test_numbers_read_as_they_are_shown(workbook):
    rows = [["name", "value"], *([f"n{row}", cell] for row, cell in enumerate(SHOWN))]
    assert read_table(workbook(Sheet(rows))).columns["value"] == [shown for _, _, shown in SHOWN]


def test_a_file_may_name_a_value_as_it_is_stored(workbook, write):
    path = workbook(Sheet([["name", "off"], ["a", (0.1, "0%", "10%")], ["b", (0.25, "0%", "25%")]]))
    slot = "{constraint: true, values: [0.25, 0.1], default: 0.1, synonyms: {0.25: a quarter}}"
    domain = load_domain(write("d.yaml", f"version: 1\nentities: {path.name}\nslots: {{off: {slot}}}"))
    assert (domain.slots[1].values, domain.slots[1].default) == (("25%", "10%"), "10%")
    assert domain.synonyms == {"off": {"25%": ("a quarter",)}}


def test_a_merged_cell_fills_all_that_it_covers_but_a_footnote_stays_a_note(workbook):
    rows = [["Name", "Floor", "Mon", "Tue"], ["Gym", "first", "shut", ""], ["Spa", "", "", ""]]
    rows += [["Bar", "roof", "late", "early"], ["Source: the porter", "", "", ""]]
    table = read_table(workbook(Sheet(rows, merged=[(1, 1, 2, 1), (1, 2, 2, 3), (4, 0, 4, 3)])))
    assert list(zip(*table.columns.values(), strict=True)) == [
        ("Gym", "first", "shut", "shut"),
        ("Spa", "first", "shut", "shut"),
        ("Bar", "roof", "late", "early"),
    ]


@pytest.mark.parametrize("total", ["12", "103"])
def test_a_total_may_count_hidden_rows_or_not(tmp_path, total):
    rows = [["name", "area", "seats"], ["a", "n", "5"], ["b", "n", "91"], ["c", "s", "7"], ["", "", total]]
    write_xlsx(tmp_path / "t.xlsx", [Sheet(rows, hidden_rows=(2,))])
    assert read_table(tmp_path / "t.xlsx").columns["name"] == ["a", "c"]


def test_an_accountants_zero_is_no_empty_cell(tmp_path):
    code = openpyxl.styles.numbers.BUILTIN_FORMATS[44]
    write_xlsx(tmp_path / "t.xlsx", [Sheet([["name", "fee"], ["a", (0, code)], ["b", (4.5, code)]])])
    assert [cell.strip() for cell in read_table(tmp_path / "t.xlsx").columns["fee"]] == ["0", "$4.50"]


def test_a_banner_that_is_one_merged_cell_is_no_entity(workbook):
    rows = [
        ["Name", "Area", "Phone"],
        ["Ash", "n", "1"],
        ["Closed Mondays", "", ""],
        ["Elm", "s", "2"],
        ["Oak", "", ""],
    ]
    table = read_table(workbook(Sheet(rows, merged=[(2, 0, 2, 2)])))
    assert list(table.columns["Name"]) == ["Ash", "Elm", "Oak"]
    assert "Skipped row 3 as a heading: 'Closed Mondays'" in table.notes[0]
