from playwright.sync_api import expect

from app import links
from app.learn.lessons import LESSONS


def press(page, settle, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()
    settle(page)


def slide(page, settle, name, key):
    page.get_by_role("slider", name=name).press(key)
    settle(page)


def predict(page, settle, choice):
    card = page.locator(".st-key-question")
    expect(card.get_by_role("button", name="Reveal")).to_be_disabled()
    card.get_by_text(choice, exact=True).click()
    press(page, settle, "Reveal")
    return card.get_by_test_id("stAlert")


def at(state):
    return f"learn?s={links.to_token('learn', state)}"


def test_a_student_finishes_every_lesson(visit, settle):
    page = visit("learn")

    def go_on(number):
        expect(page.locator(".katex-error")).to_have_count(0)
        page.get_by_role("button", name=f"Next: {LESSONS[number - 1].name}").click()
        expect(page.get_by_role("heading", name=LESSONS[number - 1].title)).to_be_visible()
        settle(page)
        expect(page.get_by_role("heading", name=LESSONS[number - 1].title)).to_be_in_viewport(ratio=1)

    expect(predict(page, settle, "No, never")).to_contain_text("The answer: yes, from the first word")
    expect(page.locator(".diagram .masked")).to_contain_text("K, knowledge")
    slide(page, settle, "Token", "End")
    expect(page.locator(".written .segment-label")).to_have_text(["context", "plain", "positive"])
    expect(page.locator(".diagram .masked")).to_contain_text("C, conversation")
    press(page, settle, "context", "radio")
    expect(page.locator(".diagram .masked")).to_contain_text("K, knowledge")

    go_on(2)
    expect(predict(page, settle, "They stay exactly the same")).to_contain_text("As you predicted")
    drawn = page.locator(".segment").all_text_contents()
    slide(page, settle, "Gumbel temperature", "End")
    expect(page.locator(".segment")).to_have_text(drawn)

    go_on(3)
    expect(predict(page, settle, "About 0.5%")).to_contain_text("As you predicted")
    styled = page.locator(".segments").last.text_content()
    slide(page, settle, "Strength", "Home")
    expect(page.locator(".segments").last).not_to_have_text(styled)

    go_on(4)
    expect(predict(page, settle, "100")).to_contain_text("As you predicted")
    page.get_by_label("Your reply").fill("<b>three</b> $5 hearts $9")
    page.keyboard.press("Enter")
    expect(page.locator(".js-plotly-plot").last).to_contain_text("Your reply")

    go_on(5)
    expect(predict(page, settle, "Both")).to_contain_text("As you predicted")
    before = page.locator(".rk-row").all_text_contents()
    slide(page, settle, "Add to the weight", "Home")
    for row in (0, 2):  # the best reading, and the best word order
        expect(page.locator(".rk-row").nth(row)).not_to_have_text(before[row])

    go_on(6)
    expect(predict(page, settle, "Yes, against the fact")).to_contain_text("As you predicted")
    expect(page.get_by_text("This candidate passes the checks")).to_be_visible()
    press(page, settle, "yes", "radio")
    expect(page.get_by_text("Segue would reject this candidate")).to_be_visible()
    claim = "It carries <b>40</b> cars for $5 or $9."
    page.get_by_label("A false reply that sounds true").fill(claim)
    page.keyboard.press("Enter")
    expect(page.locator(".judged")).to_contain_text(claim)
    expect(page.locator(".st-key-judgement")).to_contain_text("Segue would reject this candidate")
    expect(page.locator(".katex-error")).to_have_count(0)

    press(page, settle, "1 · Segments", "radio")
    expect(page.locator(".st-key-question")).to_contain_text("The answer:")
    expect(page.locator(".written")).to_contain_text("The reply ends.")


def test_a_link_restores_a_students_own_turn_and_step(visit, settle):
    fact = "The Café & bar cost $5, and now it costs $9."
    page = visit("learn")
    press(page, settle, "Your own", "radio")
    page.get_by_label("A fact").fill(fact)
    press(page, settle, "Run the model")
    expect(page.locator(".diagram")).to_contain_text(fact)
    press(page, settle, "Step")
    page.get_by_role("button", name="Share").click()
    link = page.locator(".st-key-share-link code").inner_text()

    other = visit(link, viewport={"width": 390, "height": 844})
    expect(other.get_by_label("A fact")).to_have_value(fact)
    expect(other.locator(".diagram")).to_have_text(page.locator(".diagram").text_content())
    assert other.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def test_a_link_out_of_range_gives_the_first_lesson_and_a_note(visit):
    page = visit(at({"lesson": 9}))
    expect(page.get_by_text("That link could not be opened")).to_be_visible()
    expect(page.get_by_role("heading", name=LESSONS[0].title)).to_be_visible()


def test_a_turn_that_cannot_be_used_is_refused_in_one_line_and_kept(visit):
    page = visit(at({"lesson": 2, "example": "Your own", "response": "Yes."}))
    expect(page.get_by_text("The response is one word")).to_be_visible()
    expect(page.get_by_label("A good response")).to_have_value("Yes.")
