"""In a real Chromium: each key and click does what the user meant, and can be taken back."""

import threading

import pytest

from tests.board.pages import button, card, expect, is_in_view, region, said, tab
from tests.support.programs import needs

pytestmark = needs("chromium")


def marks(board):
    return {one["issue"]: one for one in board.call("GET", "plan")["overrides"]}


@pytest.fixture
def clone(user, github):
    user.git("commit", "--allow-empty", "-m", "Begin")
    for number in (1, 2, 3):
        github.open(number)
    user.run("sync")


def test_when_a_card_leaves_the_list_the_focus_goes_to_its_neighbour_in_view(serve, page, github, user):
    for number in range(1, 31):
        github.open(number)
    user.run("sync")
    user.run("pin", 1)
    board = serve()
    page.goto(board.address)
    card(page, 10).locator(".open").press("d")
    expect(card(page, 11).locator(".open")).to_be_focused()
    page.keyboard.press("d")
    said(page, "Deferred #11")
    expect(card(page, 12).locator(".open")).to_be_focused()
    assert is_in_view(card(page, 12))
    assert {issue: one["action"] for issue, one in marks(board).items()} == {1: "pin", 10: "defer", 11: "defer"}

    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("wp-12")
    page.keyboard.press("d")
    said(page, "Deferred #12")
    page.keyboard.press("Escape")
    expect(card(page, 13).locator(".open")).to_be_focused()
    page.keyboard.press("p")
    said(page, "Pinned #13")
    expect(card(page, 13).locator(".open")).to_be_focused()
    assert is_in_view(card(page, 13))


def test_the_brief_opens_again_and_outlives_a_selection_that_ends_outside(demo, page):
    brief = page.get_by_label("The brief")
    button(region(page, "Next"), "Start").click()
    expect(brief).to_contain_text("Closes #12")
    text, box = brief.inner_text(), brief.bounding_box()
    page.mouse.move(box["x"] + 200, box["y"] + 60)
    page.mouse.down()
    page.mouse.move(20, box["y"] + 20, steps=3)
    page.mouse.up()
    assert (page.evaluate("String(getSelection())") != "", brief.is_visible()) == (True, True)
    page.mouse.click(20, 300)
    expect(brief).to_be_hidden()
    page.reload()
    button(card(page, 12), "Brief").click()
    expect(brief).to_have_text(text)


def test_the_board_works_on_while_a_start_waits_for_github(clone, serve, page, github):
    board = serve()
    page.goto(board.address)
    expect(page.get_by_text("Synced just now")).to_be_visible()
    asked, released = threading.Event(), threading.Event()
    github.intercept = lambda seen: asked.set() or (released.wait() and None)
    try:
        button(region(page, "Next"), "Start").click()
        assert asked.wait(60)
        button(card(page, 3), "Pin").click()
        said(page, "Pinned #3")
        said(page, "Starting wp-1")
        page.get_by_role("searchbox").fill("#2")
        expect(page.locator(".card")).to_have_count(1)
        tab(page, "Settings").click()
        expect(page.get_by_label("Sound")).to_be_visible()
        assert board.order() == ["wp-3", "wp-1", "wp-2"]
    finally:
        released.set()
    said(page, "Started wp-1")
    expect(page.get_by_role("dialog")).to_be_hidden()
    button(page, "Show the brief").click()
    expect(page.get_by_role("dialog")).to_contain_text("issues/wp-1 is checked out")


def test_clicks_that_come_faster_than_their_answers_all_count(demo, page):
    page.evaluate("['3-p', '5-d', '24-p'].forEach(key => document.querySelector(`[data-key='${key}']`).click())")
    said(page, "Pinned #24")
    assert {issue: one["action"] for issue, one in marks(demo).items()} == {3: "pin", 5: "defer", 24: "pin"}


def test_undo_restores_a_date_a_lone_pin_and_a_claim(clone, serve, page, user):
    user.run("group", 1, 2)
    user.run("pin", 1)
    user.run("defer", 3, "--until", "2999-01-02")
    board = serve()
    page.goto(board.address)

    def undo(number, action, words):
        before = board.call("GET", "plan")
        button(card(page, number), action).click()
        said(page, words)
        page.keyboard.press("u")
        said(page, "Undid")
        after = board.call("GET", "plan")
        assert (after["overrides"], after["workPackages"]) == (before["overrides"], before["workPackages"])

    undo(3, "Pin", "Pinned #3")
    expect(card(page, 3)).to_contain_text("until 2999-01-02")
    undo(1, "Defer", "Deferred #1 and #2")
    assert list(marks(board)) == [1, 3]
    button(region(page, "Next"), "Start").click()
    button(page, "Close").click()
    undo(1, "Done", "Marked wp-1-2 done")
    undo(1, "Give back", "Gave back")

    button(card(page, 3), "Pin").click()
    said(page, "Pinned #3")
    user.run("defer", 3)
    button(page, "Undo").click()
    said(page, "Nothing was undone")
    assert marks(board)[3]["action"] == "defer"


def test_a_refusal_offers_buttons_and_names_no_flag(clone, serve, page, user, github):
    toast, start = page.locator("#toast"), button(region(page, "Next"), "Start")
    page.goto(serve().address)
    start.click()
    button(page, "Close").click()
    start.click()
    said(page, "Finish it with Done, give it back with Give back, or start with a new worktree.")
    button(toast, "Done").click()
    said(page, "Marked wp-1 done")

    github.wait()
    github.update(2, assignees=["someone"])
    user.write("notes.txt", "Mine")
    user.git("add", "notes.txt")
    start.click()
    said(page, "wp-2 is assigned to someone. Start anyway")
    button(toast, "Start anyway").click()
    said(page, "uncommitted changes")
    assert "--" not in toast.inner_text()
    button(toast, "a new worktree").click()
    said(page, "Started wp-2")
    assert "issues/wp-2" in user.git("worktree", "list")


def test_a_message_that_points_to_why_opens_the_card(demo, page):
    button(card(page, 22), "Pin").click()
    button(page, "the card of #22").click()
    expect(page.get_by_role("dialog")).to_contain_text("Preview PDF attachments")


def test_settings_that_changed_behind_the_form_are_still_saved(serve, page, config, user):
    page.goto(serve().address)
    tab(page, "Settings").click()
    name, interval = page.get_by_label("App name"), page.get_by_label("Min interval")
    expect(name).to_have_value("dsh-plan")
    for control, bad, words, good in ((name, "", "cannot be empty", "Mine"), (interval, "1e30", "over a day", "10")):
        control.fill(bad)
        button(page, "Save").click()
        said(page, words)
        control.fill(good)
    assert config.read_text() == "# Mine\nnotify:\n  channel: none\n"
    user.run("config", "set", "notify.sound", "false")
    button(page, "Save").click()
    expect(page.get_by_label("Sound")).not_to_be_checked()

    user.run("config", "set", "notify.verbose", "true")
    button(page, "Reset to defaults").click()
    page.get_by_label("Channel").select_option("none")
    button(page, "Save").click()
    expect(page.locator("form [role=status]")).to_have_text("No unsaved changes")
    assert config.read_text() == "# Mine\nnotify:\n  channel: none\n"


def test_findings_are_ruled_on_with_keys_and_the_script_is_copied(serve, page, github, user):
    for number in (1, 2, 3):
        github.open(number, title=f"<b>Job</b> {number}", assignees=["someone"])
    github.wait(200 * 86400)
    github.open(4)
    user.run("sync")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    board = serve()
    page.goto(board.address)
    tab(page, "Groom").click()
    cards = region(page, "Findings").locator(".card")
    expect(cards).to_contain_text([f"#{number} <b>Job</b>" for number in (1, 2, 3)])
    page.keyboard.press("j")
    for key, words in (("a", "Accepted the finding on #1"), ("d", "Dismissed the finding on #2"), ("u", "#2 is undec")):
        page.keyboard.press(key)
        said(page, words)
    expect(cards).to_have_count(3)
    page.keyboard.press("d")
    said(page, "Dismissed the finding on #3")
    told = user.run("groom", "--json", "--offline").json
    assert ([(one["issue"], one["accepted"]) for one in told["findings"]], told["dismissed"]) == (
        [(1, True), (2, False)],
        [3],
    )
    unread = {"issue": 2, "evidence": "What it said before.", "accepted": True}
    assert "has changed" in board.call("POST", "groom", unread, status=400)["error"]

    user.run("groom", "--accept", 2, "--offline")
    button(page, "Script (1 accepted)").click()
    button(page, "Copy the script").click()
    said(page, "Copied the script")
    assert page.evaluate("navigator.clipboard.readText()") == user.run("groom", "--script", "--offline").out
