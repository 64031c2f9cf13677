"""A file as people save it gives the table of the clean one, or a message that names the cause."""

import csv
import gzip
import io
import subprocess
import sys
import tracemalloc

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, strategies as st

from cgsearch.errors import UserError
from cgsearch.support.files import decode
from cgsearch.tables import limits, prepare
from cgsearch.tables.reading import unpacking
from cgsearch.tables.reading.cells import parse_number
from cgsearch.tables.reading.delimited import read_text


def text(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def inserted(frame, row, line):
    lines = text(frame).splitlines()
    return "\n".join([*lines[:row], line, *lines[row:]])


def german(frame):
    swap = str.maketrans(",.", ".,")
    return text(frame.map(lambda cell: cell if isinstance(cell, str) else f"{cell:,}".translate(swap)), sep=";")


def workbook(frame, **options):
    frame.to_excel(stream := io.BytesIO(), **{"index": False} | options)
    return stream.getvalue()


SAVED = {
    "plain": text,
    "tabs": lambda frame: text(frame, sep="\t"),
    "bars": lambda frame: text(frame, sep="|"),
    "semicolons and decimal commas": lambda frame: text(frame, sep=";", decimal=","),
    "tabs and decimal commas": lambda frame: text(frame, sep="\t", decimal=","),
    "quoted decimal commas": lambda frame: text(frame, decimal=","),
    "points between thousands": german,
    "commas between thousands": lambda frame: text(frame.assign(units=frame.units.map("{:,}".format))),
    "currency": lambda frame: text(frame.assign(price=frame.price.map("${:,.2f}".format))),
    "units in cells": lambda frame: text(frame.assign(units=frame.units.map("{} kg".format))),
    "minus signs": lambda frame: text(frame).replace("-", "−"),
    "aligned": lambda frame: text(frame, sep="\t", quoting=csv.QUOTE_NONNUMERIC).replace("\t", "   "),
    "spaces and tabs": lambda frame: text(frame, sep=" ").replace("0 ", "0\t "),
    "spaces after commas": lambda frame: text(frame).replace(",", ", "),
    "spaces before quotes": lambda frame: text(frame, quoting=csv.QUOTE_ALL).replace(",", ", "),
    "spaces before a last column of words": lambda frame: "".join(
        line.replace(" ", "\t", 2) for line in text(frame.iloc[:, ::-1], sep=" ").splitlines(True)
    ),
    "title as wide as the table": lambda frame: "Sales by region, all shops, first draft, do not share\n" + text(frame),
    "row of units in words": lambda frame: inserted(frame, 1, "text,EUR,units,percent"),
    "row of questions": lambda frame: inserted(frame, 1, "Where is it?,What did it cost?,How many?,Any change?"),
    "blank rows as R writes them": lambda frame: text(frame) + "NA,NA,NA,NA\n" * 50,
    "CRLF": lambda frame: text(frame, lineterminator="\r\n"),
    "CR": lambda frame: text(frame, lineterminator="\r"),
    "doubled CR": lambda frame: text(frame, lineterminator="\r\r\n"),
    "BOM": lambda frame: text(frame).encode("utf-8-sig"),
    "UTF-16": lambda frame: text(frame, sep="\t").encode("utf-16"),
    "Windows-1252": lambda frame: text(frame).encode("cp1252"),
    "gzip": lambda frame: gzip.compress(text(frame).encode()),
    "title": lambda frame: "Sales, by region\n\n" + text(frame),
    "long preamble": lambda frame: "setting on\n" * 50 + text(frame),
    "sums": lambda frame: text(frame) + f"Totaal,{frame.price.sum():.1f},{frame.units.sum()},\n",
    "summaries": lambda frame: text(frame) + "Total (all),1,2,3\nMean,1,2,3\nSD,1,2,3\n",
    "padded title": lambda frame: "Sales;;;\nExported:;2024-01-31;;\n;;;\n" + text(frame, sep=";"),
    "comments": lambda frame: "# one, two, three, four\n" + inserted(frame, 9, "# a pause"),
    "sep line": lambda frame: "sep=;\n" + text(frame, sep=";"),
    "grouped header": lambda frame: ",Sales,,Trend\n" + text(frame),
    "row of units": lambda frame: inserted(frame, 1, ",$,-,%"),
    "blank rows": lambda frame: "\n\n" + inserted(frame, 5, "\n,,,\n") + "\n\n",
    "trailing delimiters": lambda frame: text(frame).replace("\n", ",\n"),
    "trailing delimiters in the body": lambda frame: text(frame).replace("\n", ",\n").replace(",\n", "\n", 1),
    "total and note": lambda frame: text(frame) + "Total,1000,2000,3\n\nSource: our shop, 2024\n",
    "pandas index": lambda frame: text(frame, index=True),
    "R row names": lambda frame: text(frame, index=True, index_label=False, sep=" "),
    "xlsx": workbook,
    "xlsx off the corner": lambda frame: workbook(frame, startrow=3, startcol=2),
    "xlsx with index": lambda frame: workbook(frame, index=True),
    "parquet": lambda frame: frame.to_parquet(),
    "parquet with index": lambda frame: frame.sample(frac=1, random_state=0).to_parquet(),
}


@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_gives_the_same_table(way, frame, read, assert_same):
    assert_same(read(SAVED[way](frame)), prepare(frame))


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("word", ["£", "±sd", "µg/m³", "Größe"])
def test_a_lone_word_far_down_is_not_garbled(word, encoding):
    content = "BMI,note\n" + "21.5,\n" * 50_000 + f"22.5,{word}\n"
    assert decode(content.encode(encoding), "table.csv") == content


def test_a_file_cut_within_a_letter_is_refused():
    with pytest.raises(UserError, match="not text in a known encoding"):
        decode("région,café".encode("utf-16")[:-1], "table.csv")


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("body mass\tarm length\n" + "12 kg\t30 cm\n" * 9, ["body mass", "arm length"]),
        ("1.5\t01 Jan 2024 07:00\n" * 9, ["0", "1"]),
        ("a\tb\n" + "very good\tNew York\n" * 9 + "Source: our shop, 2024\n", ["a", "b"]),
    ],
    ids=["units", "dates", "words"],
)
def test_spaces_between_tabs_stay_in_their_cells(content, names):
    sheet = read_text(content)
    assert (sheet.names, len(sheet.rows)) == (names, 9)


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("units", [("kg", "cm"), ("stones", "cubits")])
def test_a_file_with_units_and_no_header(delimiter, units, read, assert_same):
    values = np.random.default_rng(0).normal(50, 9, (30, 2)).round(1)
    assert_same(read("".join(f"{a} {units[0]}{delimiter}{b} {units[1]}\n" for a, b in values)), prepare(values))


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", "рост вес"),
        ("gbk", "身高 体重"),
        ("cp1250", "výška řád"),
        ("shift_jis", "身長、 体重"),
        ("utf-16-le", "é b"),
    ],
)
def test_an_encoding_can_be_given(encoding, names, frame, read):
    content = text(frame[["price", "units"]], header=names.split()).encode(encoding)
    prepared = read(content, encoding=encoding)
    assert (list(prepared.nodes), prepared.notices) == (names.split(), [])


def test_an_assumed_encoding_is_named_and_a_wrong_one_refused(frame, read):
    assert "assumed Windows-1252" in read("рост,вес\n".encode("cp1251") + b"1,2\n3,5\n" * 5).notices[0]
    japanese = text(frame[["price", "units"]], header=["身長、", "体重"]).encode("shift_jis")
    for encoding, message in [
        (None, "--encoding"),
        ("utf-8", "not text in utf-8"),
        ("x", "no encoding"),
        ("hex", "hex"),
    ]:
        with pytest.raises(UserError, match=message):
            read(japanese, encoding=encoding)


@given(st.text(st.sampled_from("ARROW1,€½№≥µ°é温р\n")))
def test_unicode_is_never_taken_for_a_code_page(content):
    for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-32"):
        assert decode(f"ARROW1{content}".encode(encoding), "table.csv") == f"ARROW1{content}"


@pytest.mark.parametrize("period", ["M", "Q", "Y", "W"])
def test_parquet_keeps_categories_of_numbers_and_periods(period, frame, read, assert_same):
    frame = frame.assign(site=pd.Categorical(np.arange(40) % 4), when=pd.period_range("2001", periods=40, freq=period))
    prepared = read(frame.to_parquet())
    assert (prepared.kinds["site"], prepared.left_out) == ("category", {"when": "date"})
    assert_same(prepared, prepare(frame))


@pytest.mark.parametrize("index", [pa.uint8(), pa.uint32()])
def test_categories_as_polars_hands_them_over(index, frame, assert_same):
    codes, labels = pd.factorize(frame.région)
    column = pa.DictionaryArray.from_arrays(pa.array(codes, index), pa.array(list(labels), pa.string_view()))
    assert_same(prepare(pa.table(frame).set_column(0, "région", column)), prepare(frame))


def test_a_far_cell_that_is_only_formatted_and_excels_errors(frame, read, assert_same):
    book = openpyxl.load_workbook(io.BytesIO(workbook(frame)))
    book.active["XFD1000000"].number_format = "0.00"
    for place, error in ("B2", "#SPILL!"), ("C3", "#CALC!"):
        book.active[place], book.active[place].data_type = error, "e"
    book.save(stream := io.BytesIO())
    assert_same(read(stream.getvalue(), blanks="drop"), prepare(frame[2:]))


@pytest.mark.parametrize(("piece", "message"), [(b"1,2\n", "10,000,000 rows"), (b"1", "Row 42 .* longer")])
def test_a_small_file_that_unpacks_to_too_much_is_refused_early(piece, message, frame, read):
    content = gzip.compress(text(frame).encode()) + gzip.compress(piece * 2**20) * 240
    tracemalloc.start()
    with pytest.raises(UserError, match=message):
        read(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**27


def test_values_arrive_unchanged_and_in_their_rows(frame, read):
    table = read(text(frame)).table
    assert table.names == ("change", "price", "région", "units")
    rows = {(a, b, table.levels[2][int(code)], d) for a, b, code, d in table.values}
    assert rows == set(frame[list(table.names)].itertuples(index=False, name=None))


def test_skipped_rows_are_named(frame, read):
    notices = read("Sales\n" + inserted(frame, 1, ",$,-,%") + "\nTotal,1,2,3\n").notices
    assert notices[:3] == [
        "Skipped row 1 above the header, which starts with 'Sales'.",
        "Skipped row 3 under the header, which starts with '$'.",
        "Skipped row 44 below the table, which starts with 'Total'.",
    ]


def test_settings_above_a_table_of_two_columns(frame, read):
    assert read("Station,Berlin\nYear,2024\n" + text(frame[["price", "units"]])).nodes == ("price", "units")


def test_a_category_that_sounds_like_a_total_keeps_its_last_row(frame, read):
    assert read(text(frame.assign(région=["good", "average"] * 20))).table.rows == 40


@pytest.mark.parametrize(("header", "names"), [("", ("0", "1", "2")), ("x y z", ("x", "y", "z"))])
def test_numpy_files(header, names, read):
    np.savetxt(stream := io.StringIO(), np.random.default_rng(0).normal(size=(20, 3)), header=header)
    prepared = read(stream.getvalue())
    assert (prepared.nodes, prepared.table.rows) == (names, 20)


@pytest.mark.parametrize("names", [["0", "1", "2"], ["2019", "2020", "2021"], ["x", "2019", "7"]])
def test_numbers_can_be_names(names, read):
    prepared = read(text(pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)), columns=names)))
    assert (list(prepared.nodes), prepared.table.rows) == (names, 20)


@pytest.mark.parametrize("title", ["", "Survey\n", "Survey,\n", "Survey of smokers, second wave\n"])
def test_a_table_of_text_alone(title, read):
    prepared = read(title + "smokes,coughs\n" + "yes,no\nno,no\nyes,yes\n" * 5)
    assert (prepared.nodes, prepared.table.rows) == (("smokes", "coughs"), 15)


def test_a_first_row_with_gaps_or_a_word_is_not_the_header(frame, read):
    assert "Filled 3 missing" in read(inserted(frame, 1, "north,NA,,?")).notices[0]
    with pytest.raises(UserError, match=r"'price' holds numbers, but row 2 has 'n\.d\.'"):
        read(inserted(frame, 1, "north,n.d.,7,0.5"))


def test_a_short_row_is_incomplete(frame, read):
    assert "Filled 2 missing" in read(inserted(frame, 5, "north,1.5")).notices[0]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("north,1,234.5,7,0.5", "Row 6 has 5 cells, but the header has 4"),
        ('"north,1,7,0.5', "row 6.*quotation mark"),
        ("région,price,units,change", "Row 6 repeats the header"),
    ],
)
def test_a_broken_row_is_named(line, message, frame, read):
    with pytest.raises(UserError, match=message):
        read(inserted(frame, 5, line))


def test_decimals_or_thousands_is_not_guessed(frame, read):
    with pytest.raises(UserError, match=r"'units', row \d+ has '\d\.\d{3}'.*decimals or thousands"):
        read(german(frame[["région", "units"]]))


@pytest.mark.parametrize(
    ("cell", "mark", "value"),
    [
        ("1,234.5", ".", 1234.5),
        ("1 234,5", ",", 1234.5),
        ("1'234.5", ".", 1234.5),
        ("12,34,567", ".", 1234567),
        ("(12.50)", ".", -12.5),
        ("-$3", ".", -3),
        ("3,5 €", ",", 3.5),
        ("45%", ".", 0.45),
        ("7-", ".", -7),
        (",5E-2", ",", 0.005),
        *((word, ".", np.nan) for word in ["1,5", "0,123", "1.2.3", "(3", "$", "", "1-2", "<5"]),
    ],
)
def test_numbers_as_people_write_them(cell, mark, value):
    assert parse_number(cell, mark) == pytest.approx(value, nan_ok=True)


def test_sheets(frame, tmp_path, assert_same):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"About": ["Our sales"]}).to_excel(book, sheet_name="Notes", index=False)
        frame.to_excel(book, sheet_name="All", index=False)
        frame[:20].to_excel(book, sheet_name="Half", index=False)
    assert_same(prepare(path), prepare(frame))
    assert "Read the sheet 'All', one of 3" in prepare(path).notices[0]
    assert_same(prepare(f"{path}#Half"), prepare(frame[:20]))
    with pytest.raises(UserError, match="nearest name is 'Half'"):
        prepare(f"{path}#half")


def test_a_workbook_names_the_row_as_excel_does(frame, read):
    frame["price"] = frame.price.astype(object).mask(frame.index == 4, "n.d.")
    with pytest.raises(UserError, match="row 9 has"):
        read(workbook(frame, startrow=3, startcol=2))


def test_a_far_cell_is_refused_before_the_sheet_is_loaded(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ200000"] = 1
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(UserError, match="200,000 rows and 702 columns"):
        prepare(tmp_path / "far.xlsx")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "0 rows and 0 columns"),
        (b"a,b\n", "0 rows and 2 columns"),
        (b"a,b", "0 rows and 2 columns"),
        (b"a,b\n1,2\n3,5\n4,4\n", "3 rows and 2 columns"),
        (b"a\n" + b"1.5\n2.5\n4\n" * 5, "15 rows and 1 column"),
        (b'{"a": [1, 2]}', "not a table"),
        (bytes(range(128)), "not a table"),
        (b"PK\x03\x04 torn", "no workbook"),
        (b"\xd0\xcf\x11\xe0 torn", "no workbook"),
        (b"PAR1\x15 torn", "as Parquet"),
        (b"\x1f\x8b torn", "Cannot unpack"),
    ],
)
def test_what_is_no_table_is_refused(content, message, read):
    with pytest.raises(UserError, match=message):
        read(content)


def test_a_wrong_path_or_object_is_refused(tmp_path):
    for data in (tmp_path, tmp_path / "absent.csv", "a,b\n" * 500, None, np.zeros((9, 9, 9)), {"a": [1], "b": [1, 2]}):
        with pytest.raises(UserError):
            prepare(data)


@given(st.text('ab1.,;"\t \n\r#-:', max_size=60), st.integers(1, 12))
def test_no_text_causes_anything_but_a_clear_error(piece, repeats):
    try:
        sheet = read_text(piece * repeats)
    except UserError:
        return
    assert [len(cells) for cells in sheet.cells] == [len(sheet.rows)] * len(sheet.names)


def test_limits(frame, read, monkeypatch):
    wide = np.broadcast_to(np.arange(10.0)[:, None] ** 2, (10, limits.MOST_COLUMNS + 1))
    with pytest.raises(UserError, match="limit is 5,000 columns"):
        prepare(wide)
    assert prepare(wide, columns=["3", "4"]).nodes == ("3", "4")
    for shape in [(limits.MOST_ROWS + 1, 2), (1_000_000, 101)]:
        with pytest.raises(UserError, match="10,000,000 rows and 100,000,000 cells"):
            prepare(np.broadcast_to(0.0, shape))
    monkeypatch.setattr(unpacking, "MOST_BYTES", 2**20)
    for content in (b"1,2\n" * 2**19, gzip.compress(b"1,2\n" * 2**19)):
        with pytest.raises(UserError, match="limit of 1 MiB"):
            read(content)


def test_python_objects_give_the_same_table_and_stay_untouched(frame, assert_same):
    nullable = frame.convert_dtypes().astype({"région": "category"})
    before = nullable.copy()
    for data in (nullable, frame.astype(object), frame.astype(str), frame.to_dict("list"), pa.table(frame)):
        assert_same(prepare(data), prepare(frame))
    pd.testing.assert_frame_equal(nullable, before)

    whole = np.random.default_rng(0).integers(0, 100, (30, 3))
    floats = whole.astype(float)
    frozen = floats.copy()
    frozen.setflags(write=False)
    for data in (whole, frozen, whole.tolist(), whole.astype(object)):
        assert_same(prepare(data), prepare(floats))
    assert floats.flags.writeable
    assert (floats == whole).all()
    assert prepare(np.ma.masked_equal(whole, whole[0, 0])).table.filled.sum() == (whole == whole[0, 0]).sum()


def test_a_csv_is_read_without_pandas(frame, tmp_path):
    (tmp_path / "table.csv").write_text("Title\n" + german(frame), encoding="utf-8")
    code = "import sys; from cgsearch.tables import prepare; prepare(sys.argv[1]); assert 'pandas' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, tmp_path / "table.csv"], check=True)
