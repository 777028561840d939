"""A file as people save it reads as the clean one does, or is refused with its cause."""

import csv
import io
import zipfile

import numpy as np
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from valuelab.regime.errors import DataError, SheetNeeded
from valuelab.regime.read import layout, table
from valuelab.regime.read.table import columns_of, read_table, reading

ROWS = [
    ["id", "weight", "arm", "cost"],
    [1, 70.5, "café", 1234.5],
    [2, -0.25, "usual care", None],
    [3, 81, "café", 950],
    [4, 1.125, "usual care", 12.75],
    [5, 64.2, "café", 8],
]
CLEAN = "".join(",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in ROWS)
HEADER, BODY = CLEAN.split("\n", 1)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def read(text):
    return read_table(text if isinstance(text, bytes) else text.encode(), "trial.csv")


def workbook(change=lambda book: None, **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    change(book)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def assert_clean(found):
    assert list(found) == ROWS[0]
    assert not found.doubts
    for name, *cells in zip(*ROWS, strict=True):
        np.testing.assert_array_equal(found[name], np.array(cells, str if name == "arm" else float))


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1234,5", "1.234,5"),
    "thousands spaces": EUROPEAN.replace("1234,5", "1\u202f234,5"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.50"'),
    "currency": CLEAN.replace("1234.5", "$1234.50").replace("950", "$950"),
    "accountant's negative": CLEAN.replace("-0.25", "(0.25)"),
    "typeset minus": CLEAN.replace("-0.25", "−0.25"),
    "declared separator": "sep=;\n" + EUROPEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows": EUROPEAN.replace("\n", "\r\n").encode("cp1252"),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "title": "Trial 7, final export\n\n" + CLEAN,
    "title as wide as the table": "Trial 7, site 2, final export, 5 January\n" + CLEAN,
    "numpy's header": "# " + CLEAN,
    "padded title": "Trial 7;;;\n;;;\n" + EUROPEAN,
    "export details": "Exported:,2024-01-05\nRows,5\n" + CLEAN,
    "group names": "Patient,Baseline,Stage 1,Stage 1\n" + CLEAN,
    "units": f"{HEADER}\n,kg,,EUR\n{BODY}",
    "full row of units": f"{HEADER}\nno,kg,text,EUR\n{BODY}",
    "one unit": f"{HEADER}\n-,kg,,-\n{BODY}",
    "dashes for units": f"{HEADER}\n-,-,,-\n{BODY}",
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "totals and footnote": CLEAN + "Total,216.575,,2205.25\n\nSource: the registry\n",
    "two files joined": CLEAN.replace("\n3,", f"\n{HEADER}\n3,"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", " , ").replace("usual care", "usual\xa0 care"),
    "letter case": CLEAN.replace("café", "CAFÉ", 1),
    "separate accent": CLEAN.replace("é", "e\u0301", 1),
    **{
        f"blank as {na}": CLEAN.replace("care,\n", f"care,{na}\n")
        for na in ("NA", "n/a", ".", "-", "#DIV/0!", "None")
    },
    "workbook": workbook(data=ROWS),
    "offset sheet": workbook(data=[["Trial 7"], [], *([None, *row] for row in ROWS)]),
    "sheet after notes": workbook(notes=[["id", "The patient"], ["arm", "What was given"]], data=ROWS),
    "numbers as text": workbook(data=[line.split(";") for line in EUROPEAN.splitlines()]),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_reads_alike(way):
    assert_clean(read(SAVED[way]))


@pytest.mark.parametrize(
    ("encoding", "arm"),
    [
        ("cp1252", "Präparat groß"),
        ("cp1252", "très léger"),
        ("cp1252", "âge"),
        ("cp1252", "5 µg"),
        ("cp1252", "37 °C"),
        ("cp1250", "płeć żeńska"),
        ("utf-16-le", "тяжесть"),
        ("cp1251", "обычное лечение"),
        ("cp949", "일반 치료"),
        ("gb18030", "常规治疗"),
        ("cp932", "通常の治療"),
        ("utf-8", "µ 👩‍💻"),
    ],
)
def test_text_survives_its_encoding(encoding, arm):
    assert read(CLEAN.replace("café", arm).encode(encoding))["arm"][0] == arm


@pytest.mark.parametrize(("encoding", "word"), [("cp1252", "très léger"), ("cp1251", "обычное лечение")])
def test_one_word_decides_the_encoding_of_a_long_file(encoding, word):
    text = "arm,y\n" + "placebo,1.5\n" * 30_000 + f"{word},2\n"
    assert read(text.encode(encoding))["arm"][-1] == word


@pytest.mark.parametrize(
    ("name", "start", "kind"),
    [
        ("a.sav", b"$FL2@(#) IBM SPSS", "SPSS file (.sav)"),
        ("a.csv", b"$FL3@(#) IBM SPSS", "SPSS file (.sav)"),
        ("a.dta", b"<stata_dta><header>", "Stata file (.dta)"),
        ("a.dta", b"\x72\x02\x01\x00\x03\x00", "Stata file (.dta)"),
        ("a.xpt", b"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!", "SAS transport file (.xpt)"),
        ("a", bytes(12) + b"\xc2\xea\x81\x60\xb3\x14\x11\xcf", "SAS data set (.sas7bdat)"),
        ("a.RDS", b"\x1f\x8b\x08", "R data file (.rds)"),
        ("a.csv", b"X\n\0\0\0\x03", "R data file (.rds)"),
        ("a.csv.gz", b"\x1f\x8b\x08", "compressed"),
    ],
)
def test_other_programs_files_are_named(name, start, kind):
    with pytest.raises(DataError) as refusal:
        read_table(start + bytes(80), name)
    assert kind in str(refusal.value) and "CSV" in str(refusal.value)


def test_formulas_that_all_hold_zero_put_their_column_in_doubt():
    def saved(result):
        with xlsxwriter.Workbook(contents := io.BytesIO()) as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["arm", "before", "change"])
            for row in range(1, 6):
                sheet.write_row(row, 0, ["ab"[row % 2], row])
                sheet.write_formula(row, 2, f"=B{row + 1}-1", None, result(row))
            sheet.write_row(6, 0, ["Total", "=SUM(B2:B6)"])
        return read(contents.getvalue())

    never = saved(lambda row: 0)
    assert list(never.doubts) == ["change"]
    with pytest.raises(DataError, match=r"row 2.*never been calculated"):
        never.numbers("change")
    assert saved(lambda row: row - 1).numbers("change").tolist() == [0, 1, 2, 3, 4]


def test_an_identifier_given_only_on_a_patients_first_row_holds_for_the_rest():
    found = read("subject,visit,age,y\nS1,1,30,1\n,2,,2\n,3,,3\nS2,1,41,4\nS3,1,52,5\n,2,,6\n")
    assert found["subject"].tolist() == ["S1", "S1", "S1", "S2", "S3", "S3"]
    assert np.isnan(found["age"]).sum() == 3 and "identifier above" in found.notes[0]
    lost = read("subject,arm,y\nS1,a,1\nS2,b,2\n,b,3\nS4,a,4\n,a,5\nS6,b,6\n")
    assert lost["subject"].tolist().count("") == 2


def test_rows_keep_their_line_numbers_and_skips_are_noted():
    found = read('Title\n\nA,note,Y\n0,"two\nlines",1\n\n1,x,NA\nTotal,,1\n')
    assert found.lines.tolist() == [4, 7]
    assert found.where(1) == "line 7"
    assert [word for word in ("Title", "Total", '"NA"') if word not in " ".join(found.notes)] == []


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ("", "empty"),
        (HEADER, "no rows of data"),
        (BODY, "Line 1 holds data"),
        ("A Y\n0 1\n1 2\n", "only one column"),
        (CLEAN.replace("81,", ""), "Line 4 has 3 cells"),
        (CLEAN.replace("12.75", "12,75"), "Line 5 has 5 cells"),
        (CLEAN.replace("950", '"950'), "Line 4 opens a quotation mark"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), "old Excel workbook"),
        (workbook(data=ROWS)[:900], "damaged"),
        (workbook(data=[*ROWS, [6, "=B2+1", "café", 1]]), "B7.*no saved result"),
    ],
    ids=range(10),
)
def test_refusals_name_the_cause(contents, cause):
    with pytest.raises(DataError, match=cause):
        read(contents)


@pytest.mark.parametrize(
    ("text", "name", "cause"),
    [
        (CLEAN.replace("81", "<5"), "weight", 'line 4: "<5"'),
        (CLEAN.replace("81", "inf"), "weight", 'line 4: "inf"'),
        (CLEAN.replace("81", "8_1"), "weight", "line 4"),
        (CLEAN.replace("81", "81%"), "weight", "no % sign"),
        (CLEAN.replace("cost", "weight"), "weight", "Columns 2 and 4"),
        ('A,Y\n0,"1,234"\n1,950\n', "Y", "1234 or 1.234"),
        ("A;Y\n0;1.234\n1;950\n", "Y", "1.234 or 1234"),
        ("A,Y\n0,1\n1,2\nnone,3\nnone,4\n", "A", '"none"'),
        ("A,W\n" + "".join(f"{n % 2},{n} kg\n" for n in range(12)), "W", "unit"),
    ],
)
def test_a_doubtful_column_is_refused_only_when_used(text, name, cause):
    with pytest.raises(DataError, match=cause):
        read(text).numbers(name)


@pytest.mark.parametrize(
    "cells",
    [
        ["none", "drug", "none"],
        ["+", "-", "+"],
        ["AA", "Aa", "aa"],
        ["total", "partial", "total"],
        ["0", "sham", "sham"],
        ["2.5", "5", "placebo"] * 4,
    ],
)
def test_categories_are_not_mistaken_for_blanks_misprints_or_totals(cells):
    found = read("A,Y\n" + "".join(f"{cell},{n}\n" for n, cell in enumerate(cells)))
    assert found["A"].tolist() == cells
    assert not found.doubts


def test_a_first_row_with_blanks_or_a_misprint_is_still_data():
    assert len(read("A,X,Y\ndrug,NA,<5\ndrug,1,2\nsham,2,3\nsham,3,4\n").lines) == 4
    assert len(read("id,X,Y\nP1,lost,lost\nP2,1,2\nP3,2,3\nP4,3,4\n").lines) == 4
    assert len(read("A,Y\nsham,lost\ndrug,2\ndrug,3\ndrug,4\n").lines) == 4


@pytest.mark.parametrize("ids", [["007", "7"], ["123456789012345678", "123456789012345679"]])
def test_identifiers_keep_every_digit(ids):
    assert read(f"patient_id,Y\n{ids[0]},1\n{ids[1]},2\n")["patient_id"].tolist() == ids


def test_row_names_from_r_do_not_shift_the_columns():
    assert read('"A"\t"Y"\n"1"\t"a"\t5\n"2"\t"b"\t6\n')["Y"].tolist() == [5, 6]


def test_names_match_in_any_case_unless_case_tells_them_apart():
    found = read("Dose ,xa,XA\n1,2,3\n4,5,6\n")
    assert [found.find(name) for name in ("DOSE", "XA", "Xa", "other")] == ["Dose", "XA", None, None]


def test_several_sheets_need_a_choice():
    contents = workbook(pilot=ROWS[:3], Main=ROWS)
    with pytest.raises(SheetNeeded) as refusal:
        read(contents)
    assert refusal.value.sheets == ["pilot", "Main"]
    assert_clean(read_table(contents, "trial.xlsx", "main"))
    with pytest.raises(DataError, match='no sheet "other"'):
        read_table(contents, "trial.xlsx", "other")


def test_a_merged_cell_holds_for_each_of_its_rows():
    rows = [["arm", "Y"], ["drug", 1], [None, 2], [None, 3], ["sham", 4]]
    found = read(workbook(lambda book: book["data"].merge_cells("A2:A3"), data=rows))
    assert found["arm"].tolist() == ["drug", "drug", "", "sham"]


def test_limits(monkeypatch):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(3_000_000))
    monkeypatch.setattr(table, "MAX_UNPACKED_BYTES", 2_000_000)
    monkeypatch.setattr(table, "MAX_FILE_BYTES", 1_000_000)
    monkeypatch.setattr(layout, "MAX_ROWS", 4)
    for contents, cause in [
        (packed.getvalue(), "unpacks to 3 MB, and the limit is 2 MB"),
        (bytes(2_000_000), "is 2 MB, and the limit is 1 MB"),
        (CLEAN, "more than 4 rows"),
        ("a," * 2500, "2,501 columns"),
    ]:
        with pytest.raises(DataError, match=cause):
            read(contents)


def test_a_long_file_is_read_in_steps_and_loses_no_row():
    contents = ("A,Y\n" + "".join(f"{n % 2},{n}\n" for n in range(160_000)) + "Total,1\n").encode()
    shares = [share for share, _ in reading(contents, "long.csv")]
    assert len(shares) > 4
    assert shares == sorted(shares)
    np.testing.assert_array_equal(read(contents)["Y"], np.arange(160_000))


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(*[st.floats(allow_nan=False, allow_infinity=False)] * 2), min_size=1, max_size=8),
    st.sampled_from([",.", ";,", "\t.", "\t,"]),
)
def test_numbers_come_back_exactly(pairs, style):
    pairs = [(0.5, 0.5), *pairs]
    rows = [["x", "y"], *([repr(value).replace(".", style[1]) for value in pair] for pair in pairs)]
    csv.writer(text := io.StringIO(), delimiter=style[0]).writerows(rows)
    found = read(text.getvalue())
    assert list(zip(found["x"], found["y"], strict=True)) == pairs


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.text('ab1.0,,;"\n\n -%', max_size=40))
def test_any_text_gives_a_table_or_a_refusal(text):
    try:
        found = read(text)
    except DataError:
        return
    assert all(len(column) == len(found.lines) > 0 for column in found.values())


def test_a_mapping_is_tidied_as_a_file_is():
    columns = {f" {name}": cells for name, *cells in zip(*ROWS, strict=True)}
    columns[" arm"][0] = "Café "
    columns[" cost"] = np.ma.masked_equal([1234.5, -1, 950, 12.75, 8], -1)
    assert_clean(columns_of(columns))
    with pytest.raises(DataError, match='"Y" has 1 rows'):
        columns_of({"A": [0, 1], "Y": [1]})
