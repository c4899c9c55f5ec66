"""Workbooks, written here part by part as the formats' specifications lay them out."""

import sys
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from dialogue_gym.domains.drafting import draft_domain
from dialogue_gym.domains.loading import load_domain
from dialogue_gym.domains.tables import workbooks
from dialogue_gym.domains.tables.files import read_table
from dialogue_gym.errors import InputError

DATE, TIME, DATE_AND_TIME, PERCENT = 1, 2, 3, 4  # positions in FORMATS
FORMATS = "".join(f'<xf numFmtId="{number}"/>' for number in (0, 14, 20, 22, 9))
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
TYPES = """<Types><Override PartName="/xl/workbook.xml"
ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/></Types>"""
SHOPS = [["name", "area"], ["Café", "n"], ["Elm", "s"], ["Oak", "n"]]


def cell(place, value):
    if isinstance(value, str):
        return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>' if value else ""
    number, style = value if isinstance(value, tuple) else (value, 0)
    return f'<c r="{place}" s="{style}" t="{"b" if isinstance(value, bool) else "n"}"><v>{number + 0}</v></c>'


def xlsx(path, sheets, merged=(), more=""):
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        listed = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>' for n, name in enumerate(sheets, 1))
        listed = f"<sheets>{listed}</sheets>"
        links = "".join(
            f'<Relationship Id="r{n}" Type="{RELATIONS}/worksheet" Target="worksheets/{n}.xml"/>'
            for n in range(1, len(sheets) + 1)
        )
        main = f'<Relationship Id="r" Type="{RELATIONS}/officeDocument" Target="xl/workbook.xml"/>'
        archive.writestr("[Content_Types].xml", TYPES)
        archive.writestr("_rels/.rels", f"<Relationships>{main}</Relationships>")
        archive.writestr("xl/workbook.xml", f'<workbook {MAIN} xmlns:r="{RELATIONS}">{listed}</workbook>')
        archive.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        archive.writestr("xl/styles.xml", f"<styleSheet><cellXfs>{FORMATS}</cellXfs></styleSheet>")
        merges = "".join(f'<mergeCell ref="{span}"/>' for span in merged)
        for n, rows in enumerate(sheets.values(), 1):
            data = "".join(
                f'<row r="{r}">' + "".join(cell(f"{'ABCDEFGH'[c]}{r}", v) for c, v in enumerate(row)) + "</row>"
                for r, row in enumerate(rows, 1)
            )
            sheet = (
                f"<worksheet {MAIN}><sheetData>{data}{more}</sheetData><mergeCells>{merges}</mergeCells></worksheet>"
            )
            archive.writestr(f"xl/worksheets/{n}.xml", sheet)
    return path


def test_cells_read_as_people_write_them(tmp_path):
    row = ["007", 4.0, 0.1 + 0.2, True, (45413, DATE), (0.396527777777778, TIME), (45413.75, DATE_AND_TIME)]
    table = read_table(xlsx(tmp_path / "t.xlsx", {"a": [list("abcdefgh"), [*row, (0.15, PERCENT)]]}))
    texts = ["007", "4", "0.3", "true", "2024-05-01", "9:31", "2024-05-01 18:00", "15%"]
    assert [cells[0] for cells in table.columns.values()] == texts


def test_merged_cells_and_a_title(tmp_path, entities):
    rows = [[], ["Shops"], ["Area", "Name", "Price"], ["", "", "day", "night"]]
    rows += [["n", "Ash", 1, 2], ["", "Elm", 1, 3], ["s", "Oak", 2, 2]]
    path = xlsx(tmp_path / "t.xlsx", {"a": rows}, merged=["A2:D2", "A3:A4", "B3:B4", "C3:D3", "A5:A6"])
    draft = draft_domain(path)
    assert entities(draft.domain)[1] == {"name": "Elm", "area": "n", "price_day": "1", "price_night": "3"}
    assert "Skipped row 2, above the header in row 3" in draft.notes[0]


def test_the_sheet_is_recorded_or_asked_for(tmp_path, write):
    path = xlsx(tmp_path / "t.xlsx", {"Read me": [["Hello"]], "2024": SHOPS, "Empty": []})
    draft = draft_domain(path, tmp_path / "d.yaml")
    assert "not 'Read me', 'Empty'" in draft.notes[0]
    xlsx(path, {"Staff": SHOPS[:3], "2024": SHOPS})
    assert load_domain(write("d.yaml", draft.text)).slots[0].values == ("Café", "Elm", "Oak")
    for table, message in [(None, r"several tables \(Staff, 2024\)"), ("Staf", "did you mean 'Staff'")]:
        with pytest.raises(InputError, match=message):
            read_table(path, table)


def test_strict_open_xml(tmp_path):
    with ZipFile(xlsx(tmp_path / "usual.xlsx", {"a": SHOPS})) as usual, ZipFile(tmp_path / "t.xlsx", "w") as strict:
        for name in usual.namelist():
            text = (
                usual.read(name).decode().replace(RELATIONS, "http://purl.oclc.org/ooxml/officeDocument/relationships")
            )
            strict.writestr(name, text.replace(MAIN, 'xmlns="http://purl.oclc.org/ooxml/spreadsheetml/main"'))
    assert read_table(tmp_path / "t.xlsx").columns["name"] == ["Café", "Elm", "Oak"]


def test_a_formula_without_a_saved_value_is_told_from_one_that_gave_no_text(tmp_path):
    rows = [["name", "area", "price", "remark"], *SHOPS[1:]]
    formulas = '<c r="C5"><f>2*2</f><v/></c><c r="D5" t="str"><f>""</f><v/></c>'
    more = f'<row r="5">{cell("A5", "Yew")}{cell("B5", "s")}{formulas}</row>'
    draft = draft_domain(xlsx(tmp_path / "t.xlsx", {"a": rows}, more=more))
    assert draft.left_out == {"price": "formulas with no saved values", "remark": "empty"}
    assert "Formulas in 'price' have no saved values" in draft.notes[0]


def test_a_workbook_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_WORKBOOK_BYTES", 1_000_000)
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
        read_table(xlsx(tmp_path / "t.xlsx", {"a": SHOPS}, more=" " * 1_000_000))


def test_a_cell_in_a_far_corner_is_refused(tmp_path):
    path = xlsx(tmp_path / "t.xlsx", {"a": SHOPS}, more=f'<row r="1048576">{cell("XFD1048576", "x")}</row>')
    with pytest.raises(InputError, match=r"stray cells.*more than 1,000 columns"):
        read_table(path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems set no limit on memory")
def test_a_small_file_that_needs_too_much_memory_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_WORKBOOK_MEMORY", 200_000_000)
    columns = '<cols><col min="1" max="2000000000" hidden="1"/></cols>'
    with pytest.raises(InputError, match="needs more than the limit"):
        read_table(xlsx(tmp_path / "t.xlsx", {"a": SHOPS}, more=columns))
