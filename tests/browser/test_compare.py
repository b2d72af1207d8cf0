import shutil

import openpyxl
from playwright.sync_api import expect

from app import links
from pipeline.store.paths import SHIPPED

FACT = "The Brindle ferry crosses the lake in 35 minutes and a ticket costs $12."
QUESTION = "How long does the Brindle ferry take?"
MARKUP = "It cost $5, now $9: *a* <b>bold</b> :smile: -> Café 🎉 naïve"
FAQ = """# Brightline Broadband

## Plans

| Plan | Speed | Price per month |
|---|---|---|
| Starter | 50 Mbps | $25 |
| Family | 300 Mbps | $45 |

The router is free with every plan.

## Help desk

The help desk is open from 9 am to 1 pm on Saturdays. The help desk is closed on Sundays.

## Billing

A late payment costs $8. After 30 days the line is suspended.
"""


def upload(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def button(page, name):
    return page.get_by_role("button", name=name)


def choice(scope, name):
    """One option of a row of pills."""
    return scope.get_by_test_id("stButtonGroup").get_by_text(name, exact=True)


def box(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def replies(page, count=3):
    cards = page.locator(".reply.finished:has(.segment)")
    expect(cards).to_have_count(count)
    return ["".join(card.locator(".segment-text").all_text_contents()) for card in cards.all()]


def modules(card):
    return card.locator(".segment-label").all_text_contents()


def at(**state):
    asked = {"knowledge": FACT, "conversation": links.alternating([QUESTION])}
    return "?s=" + links.to_token("compare", asked | state)


def say(page, settle, text):
    page.get_by_test_id("stChatInputTextArea").fill(text)
    page.keyboard.press("Enter")
    settle(page)


def said(page):
    return page.locator(".bubble .said")


def shared_link(page):
    button(page, "Share").click()
    link = page.locator(".st-key-share-link code").inner_text()
    page.keyboard.press("Escape")
    return link


def downloaded(page, name, path):
    with page.expect_download() as download:
        button(page, name).click()
    download.value.save_as(path)
    return path


def open_file(page, path):
    button(page, "Share").click()
    page.locator(".st-key-share-open input").set_input_files(path)


def test_a_new_fact_gets_three_replies_and_its_link_gives_them_again(visit, settle, start_server):
    page = visit()
    example = replies(page)
    box(page, "Knowledge").fill(FACT)
    page.get_by_test_id("stChatInputTextArea").fill(QUESTION)
    settle(page)  # leaving the box sends the fact, and nobody presses Enter within a millisecond of that
    page.keyboard.press("Enter")
    page.locator(".reply.draft .tag").first.wait_for()
    settle(page)
    first = replies(page)
    expect(said(page)).to_have_text([QUESTION])
    for card, reply in zip(page.locator(".reply").all(), first, strict=True):
        assert "".join(card.locator(".strip .band").all_text_contents()) == reply.replace(" ", "")
        expect(card.locator(".shares")).to_contain_text("lklg")
    assert not set(first) & set(example)
    assert any("35" in reply for reply in first)
    assert "positive" in modules(page.locator(".reply").nth(1))
    assert "negative" in modules(page.locator(".reply").nth(2))

    button(page, "Another take").click()
    settle(page)
    second, link = replies(page), shared_link(page)
    assert links.from_token("compare", link.partition("?s=")[2])["seed"] == 1
    with start_server() as fresh:  # which has no cache to answer from
        other = visit(f"{fresh.url}/?{link.partition('?')[2]}")
        assert replies(other) == second
        expect(box(other, "Knowledge")).to_have_value(FACT)
        other.close()


def test_inputs_and_replies_outlast_a_download_and_another_page(visit, settle, tmp_path):
    page = visit(at())
    before = replies(page)
    button(page, "Share").click()
    file = downloaded(page, "Download as a web page", tmp_path / "comparison.html")
    page.keyboard.press("Escape")
    for name in ("Inspect", "Compare"):
        page.get_by_test_id("stTopNavLink").filter(has_text=name).click()
        settle(page)
    assert replies(page) == before
    expect(said(page)).to_have_text([QUESTION])

    saved = visit(file.as_uri(), offline=True)
    assert replies(saved) == before
    expect(saved.locator(".js-plotly-plot .bars").first).to_be_visible()


def test_every_detail_opens_and_presenter_mode_hides_them(visit, settle):
    page = visit(at())
    choice(page, "Sources").click()
    expect(page.locator(".linked").first).to_be_visible()
    for view, charts in (("Boundaries", 3), ("Adapters", 2), ("Modules", 3), ("Knowledge share", 2)):
        choice(page, view).click()
        settle(page)
        expect(page.locator(".js-plotly-plot")).to_have_count(charts)
    button(page, "Why this reply?").last.click()
    expect(page.get_by_role("dialog").locator(".js-plotly-plot")).to_be_visible()
    page.keyboard.press("Escape")

    page.get_by_text("Presenter").click()
    expect(page.locator("html")).to_have_css("font-size", "21px")
    expect(page.locator(".js-plotly-plot")).to_have_count(0)
    expect(button(page, "Why this reply?")).to_have_count(0)
    expect(page.locator(".strip")).to_have_count(3)


def test_look_closer_stays_open_while_replies_are_written_or_awaited(visit, settle):
    page = visit(at(decoding="sampled", styles=["plain"]))
    choice(page, "Boundaries").click()
    settle(page)
    for _ in range(3):  # each click interrupts the run of the one before
        button(page, "Another take").click()
    settle(page)
    expect(page.locator(".js-plotly-plot")).to_have_count(1)
    button(page, "Continue with this reply").click()
    expect(page.get_by_text("Your turn")).to_be_visible()
    say(page, settle, "What does a ticket cost?")
    expect(page.locator(".js-plotly-plot")).to_have_count(1)


def test_an_opened_plan_shows_under_steer_and_is_ticked_in_the_modules_chart(visit, settle, tmp_path):
    state = {"knowledge": FACT, "plan": ["positive", "negative"], "decoding": "greedy"}
    (file := tmp_path / "state.json").write_bytes(links.to_file("compare", state))
    page = visit(at(styles=[]))
    open_file(page, file)
    expect(page.locator(".st-key-steering .plan")).to_have_text("positive → negative")
    replies(page, 1)
    settle(page)
    saved = visit(downloaded(page, "Download as a web page", tmp_path / "plan.html").as_uri(), offline=True)
    page.keyboard.press("Escape")
    choice(page, "Modules").click()
    for shown in (page, saved):
        chart = shown.locator(".js-plotly-plot").filter(has_text="✓")
        expect(chart.locator(".ytick").filter(has_text="✓")).to_contain_text(["✓ positive", "✓ negative"])
        assert {"positive", "negative"} < set(chart.locator(".legendtext").all_text_contents())
    page.get_by_text("Steer", exact=True).click()
    expect(page.get_by_text("which sets the styles aside")).to_be_visible()


def test_a_plan_is_followed_and_a_segment_can_be_changed(visit, settle):
    page = visit(at(decoding="sampled"))
    for module in ("context", "positive"):
        choice(page, f"+ {module}").click()
        settle(page)
    replies(page, 1)
    assert modules(page.locator(".reply")) == ["context", "positive"]

    button(page, "Change a segment").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_test_id("stRadio").get_by_text("positive:").click()
    choice(dialog, "negative").click()
    expect(dialog.locator(".reply.finished")).to_have_count(2)
    before, after = dialog.locator(".reply").all()
    assert modules(after)[:2] == ["context", "negative"]
    assert after.locator(".segment").first.inner_text() == before.locator(".segment").first.inner_text()


def test_each_dial_has_a_chart_of_its_range(visit, settle):
    page = visit(at(decoding="greedy", styles=["negative"]))
    for number in range(2):
        button(page, "Chart its range").nth(number).click()
        expect(page.get_by_role("dialog").locator(".scatterlayer .point")).to_have_count(5)
        page.keyboard.press("Escape")
        settle(page)


def test_a_reply_continues_the_conversation_and_markup_stays_text(visit, settle):
    page = visit(at(decoding="greedy", styles=["plain", "negative"]))
    _, reply = replies(page, 2)
    button(page, "Continue with this reply").last.click()
    expect(page.get_by_text("Your turn")).to_be_visible()
    settle(page)

    other = visit(shared_link(page))
    expect(other.locator(".theirs .said")).to_have_text([QUESTION])
    expect(other.locator(".ours .said")).to_have_text([reply])
    expect(other.locator(".reply")).to_have_count(0)

    say(page, settle, MARKUP)
    expect(said(page)).to_have_text([QUESTION, reply, MARKUP])
    replies(page, 2)
    button(page, "Edit").first.click()
    box(page, "What was said").fill("What does a ticket cost?")
    button(page, "Go on from here").click()
    expect(said(page)).to_have_text(["What does a ticket cost?"])
    settle(page)
    replies(page, 2)

    page = visit(at(styles=[MARKUP[:32]]))
    assert MARKUP[:32] in page.get_by_test_id("stAlertContentError").inner_text().replace("\u2060", "")


def test_a_taught_style_can_be_chosen_at_once_and_a_damaged_one_gets_a_reason(visit, settle, server):
    page = visit(at(decoding="greedy", styles=[]))
    taught = server.home / "checkpoints" / "styles" / "cheerful"
    shutil.copytree(SHIPPED / "styles" / "positive", taught)
    try:
        page.get_by_text("Steer", exact=True).click()  # any click lists the styles again
        choice(page, "cheerful").click()
        replies(page, 1)
        assert "cheerful" in modules(page.locator(".reply"))
        (taught / "weights.safetensors").write_text("damaged")
        say(page, settle, "What does a ticket cost?")
        expect(page.get_by_test_id("stAlertContentError")).to_contain_text("is damaged")
    finally:
        shutil.rmtree(taught)


def test_bad_input_gets_a_reason(visit, settle):
    page = visit(at(knowledge="", conversation=[]))
    expect(page.get_by_text("Type a fact or add a document")).to_be_visible()
    error = page.get_by_test_id("stAlertContentError")
    page.locator(".st-key-drop-documents input").set_input_files(upload("scan.pdf", "no PDF"))
    expect(error).to_contain_text("scan.pdf")
    say(page, settle, "Это очень хороший фильм, не правда ли?")
    expect(error).to_contain_text("does not look like English")
    box(page, "Knowledge").fill("word " * 100_001)
    say(page, settle, QUESTION)
    expect(error).to_contain_text("the limit is 500,000")
    expect(said(page)).to_have_text([QUESTION])


def test_the_readers_verdict_can_be_overruled_for_one_turn(visit, settle):
    knowledge, question = "The X7 weighs 1.2 kg and has no HDMI port.", "Does it have HDMI?"
    page = visit(at(knowledge=knowledge, conversation=links.alternating([question]), styles=["plain"]))
    expect(page.locator(".reader .due")).to_have_text("No")
    expect(page.locator(".reply [data-verdict]").first).to_be_visible()
    (before,) = replies(page, 1)
    page.get_by_role("combobox", name="Overrule the reader").click()
    page.get_by_role("option", name="Not in the knowledge").click()
    expect(page.locator(".reader")).to_contain_text("Your verdict")
    settle(page)
    assert replies(page, 1) != [before]
    say(page, settle, "How heavy is it?")
    expect(page.locator(".reader")).to_contain_text("The reader's verdict")


def test_a_document_a_conversation_about_it_and_a_style_sheet(visit, settle, tmp_path):
    page = visit("?s=" + links.to_token("compare", {"styles": ["plain", "positive"], "decoding": "greedy"}))
    page.locator(".st-key-drop-documents input").set_input_files(upload("=<b>faq.md", FAQ))
    expect(box(page, "Knowledge")).to_have_value("")
    settle(page)
    source = page.locator(".reply .citation").first
    say(page, settle, "How much is the Family plan per month?")
    expect(source).to_contain_text("$45")
    expect(source.locator("cite")).to_contain_text("=<b>faq.md")
    expect(source.locator("cite")).to_contain_text("Plans")
    button(page, "Continue with this reply").last.click()
    settle(page)
    say(page, settle, "When is the help desk open on Saturdays?")
    first, _ = replies(page, 2)
    say(page, settle, "And on Sundays?")
    expect(source).to_contain_text("closed on Sundays")
    expect(page.locator(".ours small")).to_contain_text(["faq.md"] * 2)
    expect(said(page).nth(3)).to_have_text(first)

    choice(page, "Style sheet").click()
    page.locator(".st-key-drop-questions input").set_input_files(
        upload("questions.txt", "=1+1 Is the router free?")
    )
    expect(box(page, "Questions")).to_have_value("=1+1 Is the router free?")
    button(page, "Make the style sheet").click()
    expect(page.locator(".sheet-summary")).to_contain_text("of 1 question")
    settle(page)
    shown = [
        "".join(c.locator(".segment-text").all_text_contents()) for c in page.locator(".sheet-cell").all()
    ]
    book = openpyxl.load_workbook(downloaded(page, "Download as a spreadsheet", tmp_path / "sheet.xlsx"))
    assert [cell.value for cell in book["Style sheet"][2][:3]] == ["=1+1 Is the router free?", *shown]
    assert all(cell.data_type != "f" for sheet in book for row in sheet for cell in row)
    saved = visit(downloaded(page, "Download as a web page", tmp_path / "sheet.html").as_uri(), offline=True)
    expect(saved.locator(".sheet-cell")).to_have_count(2)
    expect(saved.locator("body")).to_contain_text("=<b>faq.md")


def test_a_damaged_link_gives_the_defaults_and_a_long_state_travels_as_a_file(visit, settle, tmp_path):
    page = visit(at()[:-9])
    expect(page.get_by_text("That link could not be opened")).to_be_visible()
    replies(page)

    article = " ".join(f"Lake {n * 7919 % 10007} is {n} metres deep." for n in range(600))
    box(page, "Knowledge").fill(article)
    box(page, "Knowledge").blur()
    expect(page.get_by_text("Ask a question about this knowledge")).to_be_visible()
    button(page, "Share").click()
    expect(page.get_by_text("too long for a link")).to_be_visible()
    file = downloaded(page, "Save the inputs as a file", tmp_path / "state.json")

    other = visit()
    open_file(other, file)
    expect(box(other, "Knowledge")).to_have_value(article)
    other.keyboard.press("Escape")
    button(other, "Write replies").click()
    replies(other)
