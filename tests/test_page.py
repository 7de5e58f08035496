"""The page, in Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from serving import served

from otherwords import Rewriter
from otherwords.server import create_app

TEXT = "I want to buy a cheap car for my mother."
CHROMIUM = shutil.which(os.environ.get("CHROMIUM", "chromium"))  # or else Playwright's own

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def rewriter():
    return Rewriter.load(threads=1)


@pytest.fixture(scope="module")
def address(rewriter):
    with served(create_app(rewriter)) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def page(browser, address):
    """It fails a test in which a script throws, or anything is fetched from elsewhere."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda own: "//127.0.0.1:" in own.url or faults.append(own.url))
    page.goto(address)
    yield page
    context.close()
    assert faults == []


def rewrite(page, text=TEXT):
    page.get_by_label("Your text").fill(text)
    page.get_by_role("button", name="Rewrite").click()
    return alternatives(page)


def alternatives(page):
    expect(page.locator("#results")).to_have_attribute("aria-busy", "false")
    return page.locator("#candidates .words").all_inner_texts()


def expected(rewriter, text=TEXT, **options):
    return [candidate.text for candidate in rewriter.rewrite(text, 4, **options).candidates]


def test_a_writer_steers_and_copies(page, rewriter):
    expect(page.get_by_role("button", name="Try an example")).to_be_visible()
    assert rewrite(page) == expected(rewriter)
    marked = page.locator("#candidates mark").all_inner_texts()
    assert marked
    assert "for" not in marked

    for word, action in (("cheap", "Keep"), ("buy", "Avoid")):
        page.locator("#source").get_by_role("button", name=word).click()
        page.get_by_role("button", name=action, exact=True).click()
        alternatives(page)
    rules = {"keep": ["cheap"], "avoid": ["buy"]}
    assert alternatives(page) == expected(rewriter, **rules)

    page.get_by_role("button", name="Remove car from the bag").click()
    alternatives(page)
    page.get_by_role("button", name="Add mom to the bag").click()
    alternatives(page)
    page.get_by_label("A word for the bag").fill("vehicle")
    page.keyboard.press("Enter")
    page.get_by_label("Strength").fill("1")
    rules |= {"avoid": ["buy", "car"], "prefer": ["mom", "vehicle"], "strength": 1}
    found = alternatives(page)
    assert found == expected(rewriter, **rules)

    page.get_by_role("button", name="Copy", exact=True).first.click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == found[0]


def test_the_keyboard_does_it_all(page):
    page.keyboard.type(TEXT)
    page.keyboard.press("Control+Enter")
    alternatives(page)
    for key in ("Tab",) * 4 + ("ArrowRight",) * 3 + ("Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("button", name="Undo: Avoid buy")).to_be_visible()
    assert not any("buy" in text.split() for text in alternatives(page))
    expect(page.locator("#avoid")).to_be_focused()


def test_paragraphs_go_a_sentence_at_a_time(page):
    first = "🍰 Ask Dr. Lee.\n\t"
    rewrite(page, first + TEXT)
    expect(page.locator("#position")).to_have_text("Sentence 1 of 2")
    page.get_by_label("Next sentence").click()
    chosen = alternatives(page)[0]
    page.get_by_role("button", name="Use", exact=True).first.click()
    expect(page.get_by_label("Your text")).to_have_value(first + chosen)
    page.get_by_role("button", name="Rewrite").click()
    expect(page.locator("#source")).to_have_text(chosen)


def test_markup_stays_text(page):
    tag = "<img src=x onerror=alert(1)>"
    found = rewrite(page, f"I want to put {tag} on my page.")
    assert found
    assert all(tag in text for text in found)
    assert page.locator("main img").count() == 0


def test_waiting_empty_and_error_states(page):
    assert rewrite(page, "Ich habe meine Karte verloren.") == []
    expect(page.get_by_role("status")).to_contain_text("English")
    held = []
    page.route("**/v1/rewrite", lambda route: held.append(route))
    page.get_by_label("Your text").fill(TEXT)
    with page.expect_request("**/v1/rewrite"):
        page.get_by_role("button", name="Rewrite").click()
    expect(page.get_by_role("status")).to_have_text("Rewriting…")
    held[0].abort()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    page.unroute("**/v1/rewrite")
    page.get_by_role("button", name="Try again").click()
    assert alternatives(page)
    expect(page.get_by_role("alert")).to_be_hidden()


def test_it_asks_for_the_key_when_there_is_one(page, rewriter):
    with served(create_app(rewriter, api_key="open-up")) as address:
        page.goto(address)
        assert rewrite(page) == []
        page.get_by_label("API key").fill("open-up")
        page.keyboard.press("Enter")
        assert alternatives(page)


def test_it_fits_a_phone_in_light_and_dark(page):
    page.set_viewport_size({"width": 340, "height": 640})
    rewrite(page, f"Please send it to {'x' * 70}@a.example before the meeting starts.")
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    colour = "getComputedStyle(document.body).backgroundColor"
    light = page.evaluate(colour)
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(colour) != light
    page.reload()
    page.get_by_role("button", name="Light").click()
    assert page.evaluate(colour) == light
