import io
import zipfile

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline import SegueError
from pipeline.knowledge.documents import read_document, read_pasted
from pipeline.knowledge.documents.blocks import MOST_MEGABYTES, MOST_PAGES, MOST_WORDS
from pipeline.text.words import words

ROWS = [("Plan", "Speed", "Price"), ("Starter", "50 Mbps", "$25"), ("Family", "300 Mbps", "$45")]
FAMILY = "Plan: Family ; Speed: 300 Mbps ; Price: $45"
PAUSE = "Can I pause my plan? No. Plans run without a break."
EXPECTED = [
    ("Plan: Starter ; Speed: 50 Mbps ; Price: $25", "Plans"),
    (FAMILY, "Plans"),
    ("We accept: Visa, direct debit.", "Billing"),
    (PAUSE, "Billing"),
]
MARKDOWN = """## Plans
| Plan | Speed | Price |
|---|---|--:|
| Starter | 50 Mbps | $25 |
| Family | 300 Mbps | $45 |

## Billing
We accept:
- Visa
- direct debit

### Can I pause my plan?
No. Plans run without a break.
"""
TEXT = """Plans
Plan\tSpeed\tPrice
Starter\t50 Mbps\t$25
Family\t300 Mbps\t$45

Billing
=======
We accept:
• Visa
• direct debit

Q: Can I pause my plan?
A: No. Plans run without a break.
"""
HTML = """<title>Site</title><nav>Home</nav><script>let a = 1</script><h2>Plans</h2>
<table><tr><th>Plan<th>Speed<th>Price<tr><td>Starter<td>50
  Mbps<td>$25<tr><td>Family<td>300 Mbps<td><del>$50</del> $45<sup><a href="#note">1</a></sup></table>
<h2>Billing</h2><p>We accept:<ul><li>Visa<li>direct debit</ul><!-- no cheques -->
<details><summary>Can I pause my plan?</summary><b>No.</b> Plans run without a break.</details>"""


def word_file():
    document = docx.Document()
    document.add_heading("Plans")
    table = document.add_table(0, 3)
    for row in ROWS:
        for cell, text in zip(table.add_row().cells, row, strict=True):
            cell.text = text
    document.add_heading("Billing")
    document.add_paragraph("We accept:")
    for item in ("Visa", "direct debit"):
        document.add_paragraph(item, style="List Bullet")
    document.add_paragraph().add_run("Can I pause my plan?").bold = True
    document.add_paragraph("No. Plans run without a break.")
    document.save(file := io.BytesIO())
    return file.getvalue()


def pdf_file(*pages):
    """Each page is a list of drawing commands."""
    kids = " ".join(f"{4 + 2 * i} 0 R" for i in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 600 800] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for i, page in enumerate(map("\n".join, pages)):
        objects += [
            f"<</Type /Page /Parent 2 0 R /Resources <</Font <</F 3 0 R>> >> /Contents {5 + 2 * i} 0 R>>",
            f"<< /Length {len(page)} >>\nstream\n{page}\nendstream",
        ]
    text, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"trailer\n<< /Root 1 0 R /Size {len(objects) + 1} >>\nstartxref\n{len(text)}\n%%EOF"
    return (text + index + trailer).encode()


def at(y, text, x=72, size=10):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET"


def table(rows, ruled):
    cells = [(680 - 20 * r, text, 72 + 100 * c) for r, row in enumerate(rows) for c, text in enumerate(row)]
    return [at(*cell) + f" {cell[2] - 4} {cell[0] - 6} 100 20 re S" * ruled for cell in cells]


PICTURE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q"


def texts(text):
    return [passage.text for passage in read_pasted(text)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("faq.md", MARKDOWN.encode()),
        ("FAQ.MD", b"---\ntitle: Help\n---\n" + MARKDOWN.replace("\n", "\r\n").encode()),
        ("mac.md", MARKDOWN.replace("\n", "\r").replace("# ", "#\xa0").encode()),
        ("faq.txt", TEXT.encode("utf-16")),
        ("faq.html", HTML.encode()),
        ("faq.docx", word_file()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_format_gives_the_same_passages(name, content, tmp_path):
    (path := tmp_path / name).write_bytes(content)
    document = read_document(path)
    assert document == read_document(content, name) and document.name == name
    assert [(passage.text, passage.place) for passage in document.passages] == EXPECTED


@pytest.mark.parametrize("ruled", [True, False])
def test_a_pdf_has_pages_headings_and_tables_that_run_on(ruled):
    billing = [
        "We accept:",
        "- Visa",
        "- direct debit",
        "Can I pause my plan?",
        "No. Plans run without a break.",
    ]
    document = read_document(
        pdf_file(
            [at(710, "Plans", size=16), *table(ROWS[:2], ruled), at(30, "Page 1 of 3")],
            [*table([ROWS[0], ROWS[2]], ruled), at(600, "Billing", size=16)]
            + [at(570 - 14 * i, line) for i, line in enumerate(billing)],
            [PICTURE],
        ),
        "faq.pdf",
    )
    assert [(passage.text, passage.place) for passage in document.passages] == [
        (text, f"page {1 + bool(i)}, {place}") for i, (text, place) in enumerate(EXPECTED)
    ]
    assert "page 3" in document.note


@pytest.mark.parametrize(
    ("delimiter", "encoding", "opening"),
    [(",", "utf-8", ""), (";", "utf-8-sig", "sep=;\r\n"), ("\t", "utf-16", ""), (",", "cp1252", ",,\r\n")],
)
def test_a_csv_as_spreadsheets_save_it(delimiter, encoding, opening):
    content = opening + "\r\n".join(map(delimiter.join, [*ROWS, ("Café", "NA", '"€1,200"')]))
    *_, family, last = read_document(content.encode(encoding), "plans.csv").passages
    assert (family.text, last.text) == (FAMILY, "Plan: Café ; Speed: NA ; Price: €1,200")
    assert family.place == ("row 4" if opening.startswith(",") else "row 3")


def test_notes_above_a_table_are_not_its_header():
    content = "Price list,,\nExported,5 June,\n" + "\n".join(map(",".join, ROWS))
    note, _, family = read_document(content.encode(), "plans.csv").passages
    assert (note.text, family.text, family.place) == ("Exported: 5 June", FAMILY, "row 5, Price list")


def test_a_csv_of_questions_and_answers():
    content = b"id,Question,Answer\n1,Can I pause my plan,No. Plans run without a break.\n"
    assert [passage.text for passage in read_document(content, "faq.csv").passages] == [PAUSE]


def test_merged_cells_count_in_every_row_and_column():
    page = b"""<table><tr><th rowspan=2>Plan<th colspan=2>Price<tr><th>monthly<th>yearly
        <tr><td rowspan=2>Family<td>$45<td>$500<tr><td colspan=2>free for staff</table>"""
    assert [passage.text for passage in read_document(page, "a.html").passages] == [
        "Plan: Family ; Price monthly: $45 ; Price yearly: $500",
        "Plan: Family ; Price monthly: free for staff ; Price yearly: free for staff",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Is it A? No. Is it B? No.", ["Is it A? No.", "Is it B? No."]),
        (
            "Is it on?\nYes.\nI have moved. What now?\nCall us.",
            ["Is it on? Yes.", "I have moved. What now? Call us."],
        ),
        (
            "- Is it on?\n- Is it off?\n\n## Is it on?\nYes.\n## Is it off?\nNo.",
            ["Is it on? Yes.", "Is it off? No."],
        ),
        ("Colour\tred\nWeight\t2 kg", ["Colour: red", "Weight: 2 kg"]),
        ("Plan   TV   Phone\nBasic  ✗    ✓", ["Plan: Basic ; TV: no ; Phone: yes"]),
        ("Price: $5\nweight: 2 kg", ["Price: $5", "weight: 2 kg"]),
        ("Name: A\nPrice: $1\nName: B\nPrice: $2", ["Name: A ; Price: $1", "Name: B ; Price: $2"]),
        (
            "Not covered:\n- Floods are your risk.\n- Theft",
            ["Not covered: Floods are your risk.", "Not covered: Theft"],
        ),
        ("A line from a PDF is\nwrapped here.", ["A line from a PDF is wrapped here."]),
        ("Pets are welcome\n\nParking is free.", ["Pets are welcome", "Parking is free."]),
        ("It is 5*3*2 cm, <b> & $5.", ["It is 5*3*2 cm, <b> & $5."]),
        ("> 50 users get a discount.", ["> 50 users get a discount."]),
        ("# Only a heading", ["Only a heading"]),
    ],
)
def test_pasted_text_keeps_its_sense(text, expected):
    assert texts(text) == expected


def test_long_answers_and_rows_repeat_what_they_are_about():
    answer = texts("Why? " + " ".join(f"Reason number {n} is a very good one." for n in range(20)))
    row = texts("\t".join(f"c{n}" for n in range(12)) + "\n" + "\t".join(f"v{n}" for n in range(12)))
    assert len(answer) == 4 and all(text.startswith("Why? Reason") for text in answer)
    assert len(row) == 2 and all(text.startswith("c0: v0 ; ") for text in row)


LINES = [
    "# T{}",
    "## T{}",
    "### Is t{}?",
    "Is t{}?",
    "It is t{}.",
    "t{} and",
    "T{}:",
    "T{}: v",
    "- t{}",
    "  - t{}",
    "",
]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(LINES), max_size=12))
def test_no_line_but_a_heading_is_lost(patterns):
    lines = [pattern.format(100 + i) for i, pattern in enumerate(patterns)]
    found = words(" ".join(f"{passage.place} {passage.text}" for passage in read_pasted("\n".join(lines))))
    assert {word for line in lines if "#" not in line for word in words(line)} <= set(found)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("aB1 \t\n\r|-#?:.*•<>&\0\ud800", max_size=40))
def test_any_pasted_text_is_read(text):
    assert all(passage.text.strip() for passage in read_pasted(text))


def swollen_word_file():
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", " " * (MOST_MEGABYTES * 10**6 + 1))
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("scan.pdf", lambda: pdf_file([PICTURE]), "scan without text"),
        ("long.pdf", lambda: pdf_file(*[[]] * (MOST_PAGES + 1)), "200 pages"),
        ("cut.pdf", lambda: pdf_file([at(700, "Hello")])[:60], "damaged"),
        ("cut.docx", lambda: word_file()[:999], "damaged"),
        ("swollen.docx", swollen_word_file, "20 MB"),
        ("big.txt", lambda: b"a" * (MOST_MEGABYTES * 10**6 + 1), "20 MB"),
        ("wordy.md", lambda: b"a " * (MOST_WORDS + 1), "100,000 words"),
        ("empty.html", lambda: b"<script>app()</script>", "no text"),
        ("photo.txt", lambda: b"\x89PNG\0\0\0", "not text"),
        ("old.doc", lambda: b"text", "save it as"),
        ("open.csv", lambda: b'a,b\n"c,d\ne,f', "row 2 has a quotation mark"),
        ("wide.csv", lambda: b"Plan,Price\nGiga,$1,200\nMini,$5", "row 2 has more cells"),
    ],
)
def test_a_file_is_refused_by_name(name, content, reason):
    with pytest.raises(SegueError, match=f"^{name}: .*{reason}"):
        read_document(content(), name)


def test_a_missing_file_is_refused_by_name(tmp_path):
    with pytest.raises(SegueError, match="^gone.pdf: .*cannot be opened"):
        read_document(tmp_path / "gone.pdf")
