from pathlib import Path

from playwright.sync_api import expect

CLIPPED = Path(__file__).with_name("clipped.js").read_text(encoding="utf-8")
VIEWS = (
    "Plain replies", "Against plain BART", "Amount of data", "Structure", "With and without the ELBO",
    "Dials and plans", "One ranker or two", "Sentiment", "Is it true?", "Answers",
)  # fmt: skip
VIEWS += ("Selection", "Against plain Flan-T5")


def test_the_page_opens_with_the_claims_of_both_papers(visit):
    main = visit("results").get_by_test_id("stMain")
    for text in ("Learning to Express", "Reversible Stochastic", "cannot be tested here", "Wizard "):
        expect(main).to_contain_text(text)


def test_every_experiment_is_drawn_and_no_column_is_cut(visit, settle):
    page = visit("results")
    for view in VIEWS:
        page.get_by_role("radio", name=view).click()
        settle(page)
        expect(page.locator(".main-svg").first).to_be_visible()
        expect(page.get_by_text("95% bootstrap intervals")).to_contain_text("segue results")
        expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
        theirs = page.locator(".ytick").filter(has_text="paper's").count()
        expect(page.get_by_text("Orange bars are the paper's")).to_have_count(min(theirs, 1))
        expect(page.locator(".figures table")).to_be_visible()
        assert not page.evaluate(CLIPPED), view


def test_the_dialogue_ranker_reads_and_writes_and_its_link_opens_it(visit):
    page = visit("ranker")
    page.get_by_role("radio", name="Dialogue").click()
    expect(page.get_by_text("Why the first reading beats the second")).to_be_visible()
    expect(page.get_by_text("Why the first reply beats the second")).to_be_visible()
    expect(page.get_by_text("Does one ranker do as well as two?")).to_be_visible()
    page.get_by_test_id("stPopoverButton").filter(has_text="Share").click()
    link = page.locator(".st-key-share-link code").inner_text()
    expect(visit(link).get_by_text("Reading: how is it built?")).to_be_visible()
