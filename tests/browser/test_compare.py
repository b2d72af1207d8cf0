import shutil

from playwright.sync_api import expect

from app import links
from pipeline.store.paths import SHIPPED

FACT = "The Brindle ferry crosses the lake in 35 minutes and a ticket costs $12."
QUESTION = "How long does the Brindle ferry take?"
MARKUP = "It cost $5, now $9: *a* <b>bold</b> :smile: -> Café 🎉 naïve"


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
    return "?s=" + links.to_token("compare", {"knowledge": FACT, "conversation": QUESTION, **state})


def test_a_new_fact_gets_three_replies_and_its_link_gives_them_again(visit, settle, start_server):
    page = visit()
    example = replies(page)
    box(page, "Knowledge").fill(FACT)
    box(page, "Conversation").fill(QUESTION)
    button(page, "Write replies").click()
    page.locator(".reply.draft .tag").first.wait_for()
    settle(page)
    first = replies(page)
    assert not set(first) & set(example)
    assert any("35" in reply for reply in first)
    assert "positive" in modules(page.locator(".reply").nth(1))
    assert "negative" in modules(page.locator(".reply").nth(2))

    button(page, "Another take").click()
    settle(page)
    second = replies(page)
    assert second != first
    button(page, "Share").click()
    link = page.locator(".st-key-share-link code").inner_text()
    with start_server() as fresh:  # which has no cache to answer from
        other = visit(f"{fresh.url}/?{link.partition('?')[2]}")
        assert replies(other) == second
        expect(box(other, "Knowledge")).to_have_value(FACT)
        other.close()


def test_inputs_and_replies_outlast_a_download_and_another_page(visit, settle, tmp_path):
    page = visit(at())
    before = replies(page)
    button(page, "Share").click()
    with page.expect_download() as download:
        button(page, "Download as a web page").click()
    download.value.save_as(tmp_path / "comparison.html")
    page.keyboard.press("Escape")
    for name in ("Inspect", "Compare"):
        page.get_by_test_id("stTopNavLink").filter(has_text=name).click()
        settle(page)
    assert replies(page) == before
    expect(box(page, "Conversation")).to_have_value(QUESTION)

    saved = visit((tmp_path / "comparison.html").as_uri(), offline=True)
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
    page = visit(at(decoding="greedy", styles=["plain"]))
    (reply,) = replies(page, 1)
    button(page, "Continue with this reply").click()
    page.get_by_placeholder("What do you say next?").fill(MARKUP)
    page.keyboard.press("Enter")
    expect(page.locator(".bubble")).to_have_text([QUESTION, reply, MARKUP])
    replies(page, 1)

    page = visit(at(styles=[MARKUP[:32]]))
    assert MARKUP[:32] in page.get_by_test_id("stAlertContentError").inner_text().replace("\u2060", "")


def test_a_taught_style_can_be_chosen_at_once_and_a_damaged_one_gets_a_reason(visit, settle, server):
    page = visit(at(decoding="greedy", styles=[]))
    taught = server.home / "checkpoints" / "styles" / "cheerful"
    shutil.copytree(SHIPPED / "styles" / "positive", taught)
    try:
        button(page, "Write replies").click()
        choice(page, "cheerful").click()
        replies(page, 1)
        assert "cheerful" in modules(page.locator(".reply"))
        (taught / "weights.safetensors").write_text("damaged")
        button(page, "Write replies").click()
        expect(page.get_by_test_id("stAlertContentError")).to_contain_text("is damaged")
    finally:
        shutil.rmtree(taught)


def test_bad_input_gets_a_reason(visit):
    page = visit(at(knowledge="", conversation=" "))
    expect(page.get_by_text("Type a fact, a question or both")).to_be_visible()
    box(page, "Conversation").fill("Это очень хороший фильм, не правда ли?")
    button(page, "Write replies").click()
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("does not look like English")
    box(page, "Conversation").fill("word " * 100_001)
    button(page, "Write replies").click()
    expect(page.get_by_test_id("stAlertContentError")).to_contain_text("the limit is 500,000")


def test_a_damaged_link_gives_the_defaults_and_a_long_state_travels_as_a_file(visit, settle, tmp_path):
    page = visit(at()[:-9])
    expect(page.get_by_text("That link could not be opened")).to_be_visible()
    replies(page)

    article = " ".join(f"Lake {n * 7919 % 10007} is {n} metres deep." for n in range(600))
    box(page, "Knowledge").fill(article)
    box(page, "Knowledge").blur()
    expect(page.get_by_text("The knowledge has changed")).to_be_visible()
    button(page, "Share").click()
    expect(page.get_by_text("too long for a link")).to_be_visible()
    with page.expect_download() as download:
        button(page, "Save the inputs as a file").click()
    download.value.save_as(tmp_path / "state.json")

    other = visit()
    button(other, "Share").click()
    other.locator("input[type=file]").set_input_files(tmp_path / "state.json")
    expect(box(other, "Knowledge")).to_have_value(article)
    settle(other)
    replies(other)
