"""The console as a person uses it, in Chromium."""

import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.talk import BOB, found, mentions, say, tables_holding

HOSTILE = "</textarea></title>\"'><img src=x onerror=alert(1)><script>alert(2)</script>{{7*7}}"


@pytest.fixture(scope="module")
def tab(console):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.fail(
            "The console's tests need Chromium. On Debian: sudo apt-get install chromium", pytrace=False
        )
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=chromium).new_page()
        tab.goto(console[0])
        yield tab


@pytest.fixture
def visit(tab, console, scope):
    """Opens a page in this test's workspace. A dialog, an error or a request elsewhere fails the test."""
    root, trouble = console[0].partition("sign-in")[0], []
    listeners = {
        "dialog": lambda dialog: (trouble.append(dialog.message), dialog.dismiss()),
        "pageerror": lambda error: trouble.append(error),
        "console": lambda message: trouble.append(message.text),
        "request": lambda request: request.url.startswith(root) or trouble.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield lambda page="", **fields: tab.goto(f"{root}{page}?{urlencode(fields | {'w': scope['workspace']})}")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert trouble == []


def press(tab, name, within="main"):
    with tab.expect_navigation():
        tab.locator(within).get_by_role("button", name=name, exact=True).click()


def test_search_follows_the_keyboard_and_leads_to_the_message(tab, visit, memory):
    memory.store("The kayak is in the shed")
    memory.store("The bicycle needs a chain")
    say(memory, "Where can one rent a kayak?", "At the harbour.")
    visit()
    expect(tab.locator("#results li")).to_have_count(2)
    tab.keyboard.press("/")
    tab.keyboard.type("kayak")
    expect(tab.locator("#results mark")).to_have_text(["kayak", "kayak"])
    expect(tab.locator("#results")).not_to_contain_text("bicycle")
    expect(tab.locator("#results li").first).to_contain_text("matching words")
    tab.get_by_role("link", name="Where can one rent").click()
    expect(tab.locator(".said:target")).to_contain_text("Where can one rent a kayak?")


def test_a_memory_shows_its_evidence_and_takes_a_correction(tab, visit, memory):
    say(memory, "Big news. I live in Bergen. It rains.", "Noted.")
    memory.sync()
    visit()
    tab.get_by_role("link", name="I live in Bergen").click()
    expect(tab.locator(".said mark")).to_have_text("I live in Bergen")
    press(tab, "Share")
    tab.get_by_text("Edit", exact=True).click()
    tab.locator("textarea").fill("I live in Tromsø\nby the bridge")
    tab.get_by_label("Tags").fill("north, home")
    press(tab, "Save")
    press(tab, "Pin")
    (row,) = memory.call("memory_list")["memories"]
    assert row["content"] == "I live in Tromsø\nby the bridge"
    assert sorted(row["tags"]) == ["home", "north"] and row["pinned"] and row["shared"]
    expect(tab.locator(".timeline").first).to_contain_text("I live in Bergen")
    expect(tab.locator(".timeline").last).to_contain_text("Changed pinned")
    press(tab, "Stop sharing")
    assert not mentions(memory, "Tromsø", BOB)


def test_forget_restore_and_purge(tab, visit, memory, superuser_url):
    stored = memory.store("The gate code is hoatzin")
    visit("memory", id=stored.id)
    press(tab, "Forget")
    assert not mentions(memory, "hoatzin")
    press(tab, "Restore")
    assert found(memory, "hoatzin")
    visit("memory", id=stored.id)
    tab.get_by_text("Purge…").click()
    tab.get_by_role("button", name="Purge for good").click()
    assert found(memory, "hoatzin")
    tab.get_by_label("I understand").check()
    press(tab, "Purge for good")
    assert tables_holding(superuser_url, "hoatzin") == []


def test_review_settles_drafts_and_insights(tab, visit, memory):
    for title in ("Ferry times", "Rumours"):
        memory.call("wiki_write", {"topic": "town", "title": title, "content": f"All about {title}."}, BOB)
    memory.store("Mira works at Harbour Labs")
    memory.store("Mira works at Tidewater Books")
    visit("review")
    press(tab, "Reject", within="article:has-text('Rumours')")
    press(tab, "Publish")
    press(tab, "End the earlier memory")
    expect(tab.locator("main")).to_contain_text("Nothing to review")
    assert [article["title"] for article in memory.call("wiki_list")["articles"]] == ["Ferry times"]
    assert [row["content"] for row in memory.call("memory_list")["memories"]] == [
        "Mira works at Tidewater Books"
    ]


def test_hostile_text_stays_text_and_every_page_fits_a_phone(tab, visit, memory):
    stranger = {"sender": HOSTILE, "name": HOSTILE}
    stored = memory.store(f"{HOSTILE} {'long' * 60}", canonical_key="persona", tags=[HOSTILE[:60]])
    memory.call("memory_forget", {"id": memory.store(f"Gone {HOSTILE} away, with all its luggage").id})
    say(memory, f"{HOSTILE} walrus", session=HOSTILE, caller=stranger)
    memory.call("graph_link", {"subject": HOSTILE, "relation": HOSTILE, "object": "Oslo"})
    memory.call("key_create", {"permission": "read", "name": HOSTILE})
    links = (
        "[a](javascript:alert(3)) [b](data:text/html,x) [c](/console/) ![d](https://example.invalid/d.png)"
    )
    table = "| e |\n| :-: |\n| f |"
    article = {"topic": "odd", "title": HOSTILE, "content": f"{HOSTILE}\n\n**bold** {links}\n\n{table}"}
    published, draft = memory.call("wiki_write", article), memory.call("wiki_write", article, stranger)
    pages = [
        *(
            (page, {})
            for page in ("", "review", "lanes", "transcripts", "wiki", "graph", "forgotten", "keys")
        ),
        ("", {"q": HOSTILE}),
        ("recall", {"prompt": HOSTILE, "sender": HOSTILE}),
        ("memory", {"id": stored.id}),
        ("transcript", {"id": memory.call("document_list")["documents"][0]["id"]}),
        ("article", {"id": draft["id"]}),
        ("article", {"id": published["id"]}),
    ]
    tab.set_viewport_size({"width": 360, "height": 700})
    for page, fields in pages:
        assert visit(page, **fields).ok
        assert "<img src=x onerror=alert(1)>" in tab.locator("main").text_content(), page
        assert tab.locator("main img, main script:not([src]), [onerror]").count() == 0, page
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360, page
    expect(tab.locator(".prose strong")).to_have_text("bold")
    assert [link.get_attribute("href") for link in tab.locator(".prose a").all()] == [
        "https://example.invalid/d.png"
    ]
    visit()
    tab.get_by_role("searchbox").fill("walrus")
    expect(tab.locator("#results mark")).to_have_text("walrus")
    assert tab.locator("main img").count() == 0
