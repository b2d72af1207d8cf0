from playwright.sync_api import expect

VIEWS = (
    "Plain replies", "Against plain BART", "Amount of data", "Structure", "With and without the ELBO",
    "Dials and plans", "One ranker or two", "Sentiment", "Is it true?", "Answers",
)  # fmt: skip


def test_every_experiment_is_drawn(visit, settle):
    page = visit("results")
    for view in VIEWS:
        page.get_by_role("radio", name=view).click()
        settle(page)
        expect(page.locator(".main-svg").first).to_be_visible()
        expect(page.get_by_text("95% bootstrap intervals")).to_contain_text("segue results")
        expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)


def test_the_dialogue_ranker_reads_and_writes_and_its_link_opens_it(visit):
    page = visit("ranker")
    page.get_by_role("radio", name="Dialogue").click()
    expect(page.get_by_text("Why the first reading beats the second")).to_be_visible()
    expect(page.get_by_text("Why the first reply beats the second")).to_be_visible()
    expect(page.get_by_text("Does one ranker do as well as two?")).to_be_visible()
    page.get_by_test_id("stPopoverButton").filter(has_text="Share").click()
    link = page.locator(".st-key-share-link code").inner_text()
    expect(visit(link).get_by_text("Reading: how is it built?")).to_be_visible()
