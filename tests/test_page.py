"""The page, in Chromium. A stand-in writes the rewrites, so that they are known and quick."""

import io
import os
import re
import shutil

import docx
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright
from serving import served

from otherwords import Candidate, Result, Rewriter
from otherwords.rewriting.pipeline import Pipeline
from otherwords.server import create_app

CHROMIUM = shutil.which(os.environ.get("CHROMIUM", "chromium"))  # or else Playwright's own
FIRST, SECOND = "I want to buy a cheap car today.", "Big teams always want to book a big room."
EMAIL = f"Hi Sam,\n\n{FIRST} {SECOND}\n\nBest wishes,\nAnn\n"
SWAPS = {"want": ("wish", "hope", "plan"), "big": ("large", "huge", "roomy")}

expect.set_options(timeout=30_000)


def stand_in(pipeline, passages, extra=0):
    """Swaps the words of SWAPS outside fixed spans, and moves `today` to the front."""
    options, results = pipeline.options, []
    for text, fixed in passages:

        def swapped(match, rank, fixed=fixed):
            kept = any(start <= match.start() < end for start, end in fixed)
            return match[0] if kept else SWAPS[match[0].lower()][rank]

        found = []
        for rank in range(3):
            new = re.sub(r"(?i)\b(want|big)\b", lambda m, rank=rank: swapped(m, rank), text)
            new = re.sub(r"(.*) today\.", r"Today \1.", new) + (" Indeed." if options.style else "")
            if new != text and not any(word in new for word in options.avoid):
                found.append(Candidate(new, 0, 0.3, 0.4 if "room" in text else 0.9))
        results.append(Result(text, found[: options.n], [] if found else ["Found 0 of 1."]))
    return results


@pytest.fixture(scope="module")
def rewriter():
    return Rewriter.load("built-in-small", threads=1)


@pytest.fixture(scope="module")
def address(rewriter):
    with served(create_app(rewriter)) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def real_page(browser, address):
    """It fails a test in which a script throws, or anything is fetched from elsewhere."""
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda sent: "//127.0.0.1:" in sent.url or faults.append(sent.url))
    page.goto(address)
    yield page
    context.close()
    assert faults == []


@pytest.fixture
def page(monkeypatch, request):
    monkeypatch.setattr(Pipeline, "rewrite", stand_in)
    monkeypatch.setattr(Rewriter, "styles", ("formal", "casual"))
    return request.getfixturevalue("real_page")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def box(page):
    return page.locator("#text")


def settled(page):
    expect(page.locator("#result")).to_have_attribute("aria-busy", "false")
    return page.locator("#output").text_content()


def rewrite(page, text=EMAIL):
    box(page).fill(text)
    button(page, "Rewrite").click()
    return settled(page)


def choose(page, index):
    page.locator(".sentence").nth(index).click()
    settled(page)


def word(page, row, text):
    return page.locator("#wordings li").nth(row).get_by_role("button", name=text, exact=True)


def copied(page):
    button(page, "Copy").click()
    expect(button(page, "Copied")).to_be_visible()
    return page.evaluate("navigator.clipboard.readText()")


def test_the_real_model_rewrites_a_text_as_the_library_does(real_page, rewriter):
    assert rewrite(real_page) == rewriter.rewrite_document(EMAIL).text != EMAIL


def test_changed_words_are_marked_moved_ones_are_not_and_doubt_is_flagged(page):
    assert rewrite(page) == EMAIL.replace(FIRST, "Today I wish to buy a cheap car.").replace(
        SECOND, "large teams always wish to book a large room."
    )
    assert page.locator(".sentence").first.locator("mark").all_inner_texts() == ["wish"]
    expect(page.locator(".sentence.doubtful")).to_have_text(re.compile("room"))
    page.get_by_label("Formal").check()
    expect(page.locator("#output")).to_contain_text("car. Indeed.")


def test_use_and_undo_keep_wrapped_lines_and_follow_an_edit_above(page):
    rewrite(
        page, f"{FIRST}\n\nWe want to see the rest of the team when they get\nback from the trip.\n"
    )
    choose(page, 1)
    box(page).fill("Hi Sam,\n\n" + box(page).input_value())
    button(page, "Rewrite").click()
    settled(page)
    expect(page.locator("#sentence-label")).to_have_text("Sentence 2 of 2")
    page.locator("#wordings li", has_text="hope").get_by_role("button", name="Use").click()
    settled(page)
    assert copied(page) == (
        "Hi Sam,\n\nToday I wish to buy a cheap car.\n\n"
        "We hope to see the rest of the team when they get\nback from the trip.\n"
    )
    button(page, "Undo").click()
    expect(page.locator("#output")).to_contain_text("We wish to see")


def test_keep_holds_the_chosen_place_and_rules_outlive_moving_on_and_a_reload(page):
    rewrite(page)
    choose(page, 1)
    word(page, 0, "big").click()
    button(page, "Keep").click()
    assert "large teams always wish to book a big room." in settled(page)
    word(page, 1, "wish").click()
    button(page, "Avoid").click()
    settled(page)
    button(page, "Next sentence").click()
    page.reload()
    text = settled(page)
    assert ("I hope to buy" in text, "hope to book a big room" in text) == (True, True)
    assert (box(page).input_value(), page.locator("#rules li").count()) == (EMAIL, 2)
    expect(page.locator("#sentence-label")).to_have_text("Sentence 1 of 2")


def test_a_double_click_on_a_chip_changes_one_word(page):
    rewrite(page)
    choose(page, 0)
    for place in (0, 1):
        page.locator("#bag button[aria-pressed=false]").nth(place).click()
        settled(page)
    page.locator("#rules button").first.dblclick()
    settled(page)
    assert page.locator("#rules li").count() == 1


def test_a_draft_is_never_lost_or_cut(page):
    expect(button(page, "Copy")).to_be_disabled()  # so an empty box cannot wipe the clipboard
    button(page, "Try an example").click()
    settled(page)
    draft = "x" * 25_000
    box(page).fill(draft)
    expect(button(page, "Try an example")).to_be_hidden()
    page.reload()
    expect(box(page)).to_have_value(draft)
    button(page, "Clear").click()
    button(page, "Undo").click()
    expect(box(page)).to_have_value(draft)


def test_files_are_opened_and_saved(page, tmp_path):
    file = docx.Document()
    file.add_paragraph("We ").add_run("really").bold = True
    file.paragraphs[0].add_run(" want to go there.")
    file.save(tmp_path / "a.docx")
    page.locator("#file").set_input_files(tmp_path / "a.docx")
    expect(page.locator("#output")).to_contain_text("We really wish to go there.")
    with page.expect_download() as download:
        button(page, "Save").click()
    saved = docx.Document(io.BytesIO(download.value.path().read_bytes())).paragraphs[0]
    assert download.value.suggested_filename == "a.rewritten.docx"
    assert (saved.text, [r.text for r in saved.runs if r.bold]) == (
        "We really wish to go there.",
        ["really"],
    )
    (tmp_path / "a.tex").write_text(FIRST)
    page.locator("#file").set_input_files(tmp_path / "a.tex")
    expect(page.get_by_role("alert")).to_contain_text("a.tex is LaTeX")
    expect(box(page)).to_have_value(re.compile("really want"))


def test_markup_in_the_text_stays_text(page):
    assert '<img src="x">' in rewrite(page, 'We want to see <img src="x"> on the page.')
    assert page.locator("#output img").count() == 0


def test_copying_works_without_the_clipboard_api(page):
    rewrite(page)
    page.evaluate("window.clipboard = navigator.clipboard; delete Navigator.prototype.clipboard")
    button(page, "Copy").click()
    expect(button(page, "Copied")).to_be_focused()
    assert page.evaluate("clipboard.readText()") == settled(page)


def test_a_frozen_server_is_reported_on_a_phones_screen(page):
    page.set_viewport_size({"width": 320, "height": 568})
    page.clock.install()
    page.route("**/page/rewrite", lambda route: None)
    box(page).fill(EMAIL)
    with page.expect_request("**/page/rewrite"):
        button(page, "Rewrite").click()
    page.clock.fast_forward(61_000)
    expect(page.get_by_role("alert")).to_contain_text("stopped answering")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    page.unroute_all(behavior="ignoreErrors")
    button(page, "Try again").click()
    assert "wish" in settled(page)
    choose(page, 0)
    cut = """[...document.querySelectorAll('label, button, .heading')].filter(e =>
        e.checkVisibility() && (e.scrollWidth > e.clientWidth + 1 && e.clientWidth
        || e.getBoundingClientRect().right > innerWidth)).map(e => e.textContent)"""
    assert page.evaluate(cut) == []


def test_messages_speak_to_a_writer(page):
    page.route(
        "**/page/split",
        lambda route: route.fulfill(status=422, json={"detail": "n: bad. See /docs."}),
    )
    rewrite(page)
    expect(page.get_by_role("alert")).to_contain_text("more than the server can take")
    rewrite(page, "x" * 500_001)
    expect(page.get_by_role("alert")).to_contain_text("500,001 characters, and 500,000 can be")


def test_the_key_dialog_gives_the_focus_back(page, rewriter):
    with served(create_app(rewriter, api_key="open-up")) as address:
        page.goto(address)
        box(page).fill(FIRST)
        box(page).press("Control+Enter")
        for key, title in (("wrong", "needs its API key"), ("open-up", "not right")):
            expect(page.get_by_role("dialog")).to_contain_text(title)
            page.locator("#key").fill(key)
            page.keyboard.press("Enter")
        assert "wish" in settled(page)
        expect(box(page)).to_be_focused()


def test_the_keyboard_reaches_a_word_and_finds_its_way_back(page):
    rewrite(page)
    page.locator(".sentence").first.press("Enter")
    settled(page)
    word(page, 0, "I").press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator("#chosen")).to_have_text("want")
    page.keyboard.press("Escape")
    expect(word(page, 0, "want")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.locator(".sentence").first).to_be_focused()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_no_fault(page, scheme):
    page.emulate_media(color_scheme=scheme)
    rewrite(page)
    choose(page, 1)
    word(page, 0, "big").click()
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
