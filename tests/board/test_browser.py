"""The page, in a real Chromium."""

import re
import threading

from tests.board.pages import button, card, expect, region, said
from tests.support.hub import Answer
from tests.support.programs import needs

pytestmark = needs("chromium")


def test_pin_defer_start_and_done_with_the_mouse(demo, page):
    button(card(page, 3), "Pin").click()
    said(page, "Pinned #3")
    expect(region(page, "Next")).to_contain_text("You pinned #3")
    button(page, "Undo").click()
    said(page, "Next: wp-12-7")
    button(region(page, "Next"), "Defer").dblclick()
    said(page, "Deferred #12 and #7")
    expect(region(page, "Ready").locator(".card").last).to_contain_text("#12")
    button(region(page, "Next"), "Start").click()
    expect(page.get_by_label("The brief")).to_contain_text("Closes #5")
    button(page, "Close").click()
    expect(region(page, "In progress")).to_contain_text("Search ignores accents")
    button(card(page, 5), "Done").click()
    said(page, "Marked wp-5 done")
    plan = demo.call("GET", "plan")
    assert [one["id"] for one in plan["workPackages"] if one["status"] == "done"] == ["wp-5"]
    assert {(one["issue"], one["action"]) for one in plan["overrides"]} == {(7, "defer"), (12, "defer")}


def test_search_pin_defer_start_and_done_with_the_keyboard(demo, page):
    press, own = page.keyboard.press, card(page, 3).locator(".open")
    press("j")
    press("ArrowRight")
    press("j")
    press("j")
    press("ArrowDown")
    expect(own).to_be_focused()
    press("/")
    page.keyboard.type("dark THEME")
    expect(page.locator(".card")).to_have_count(1)
    expect(region(page, "Blocked")).to_contain_text("No match")
    press("Enter")
    for key, words in (("p", "Pinned #3"), ("d", "Deferred #3"), ("d", "neither"), ("s", "Started wp-3")):
        expect(own).to_be_focused()
        press(key)
        said(page, words)
    press("Escape")
    expect(own).to_be_focused()
    press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Started here")
    press("x")
    said(page, "Marked wp-3 done")
    expect(page.get_by_role("dialog")).to_contain_text("Done, still open")
    press("b")
    said(page, "Gave back wp-3")
    press("Escape")
    expect(own).to_be_focused()
    press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Give it back")


def test_the_graph_moves_from_node_to_node_and_explains_an_edge(demo, page):
    nodes, middle = page.locator(".node"), page.locator(".node[aria-current]")
    page.get_by_role("tab", name="Graph").click()
    expect(nodes).to_have_text([re.compile(f"^#{number} ") for number in (12, 15, 16)])
    expect(page.locator(".edge")).to_have_count(2)
    nodes.nth(1).click()
    expect(middle).to_contain_text("#15")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(middle).to_contain_text("#16")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text('#16 waits for #15: set as "blocked by" on GitHub')
    page.keyboard.press("Escape")
    expect(middle).to_be_focused()
    page.keyboard.press("1")
    card(page, 22).locator(".open").press("g")
    expect(middle).to_contain_text("#22")
    expect(page.locator(".edge.cycle")).to_have_count(1)


def test_settings_are_saved_discarded_and_reset(serve, page, config, user):
    config.write_text("notify:\n  channel: none\n  customCommand: say it\n")
    address = serve().address
    page.goto(address.partition("#")[0])
    expect(page.get_by_text("Open the address that the board printed")).to_be_visible()
    page.goto(address)
    expect(page.get_by_text("No open issues")).to_be_visible()
    page.get_by_role("tab", name="Plan").press("ArrowLeft")
    sound, name, status = page.get_by_label("Sound"), page.get_by_label("App name"), page.locator("form [role=status]")
    expect(page.get_by_label("Custom command")).to_have_value("say ***")
    expect(page.get_by_label("Custom command")).not_to_be_editable()
    sound.press("Space")
    page.get_by_label("Goal").uncheck()
    name.fill("Planner")
    expect(status).to_have_text("3 unsaved changes")
    name.press("Enter")
    said(page, "Saved")
    saved = [user.run("config", "get", f"notify.{key}").out for key in ("sound", "appName", "triggers.goal")]
    assert saved == ["false\n", "Planner\n", "false\n"]
    name.fill("Other")
    button(page, "Discard").press("Enter")
    expect(name).to_have_value("Planner")
    button(page, "Reset to defaults").click()
    expect(sound).to_be_checked()
    expect(status).to_have_text("4 unsaved changes")
    button(page, "Save").click()
    expect(status).to_have_text("No unsaved changes")
    saved = [user.run("config", "get", f"notify.{key}").out for key in ("sound", "appName", "customCommand")]
    assert saved == ["true\n", "dsh-plan\n", "say ***\n"]
    assert "customCommand: say it" in config.read_text()


def test_markup_stays_text_and_every_tab_fits_a_sidebar(serve, page, github, user):
    user.git("commit", "--allow-empty", "-m", "Begin")
    markup = '<img class="planted" src=x><b class="planted">bold</b>' + "W" * 90
    github.open(1, markup, title=markup, labels=[markup])
    github.open(2, "Blocked by #1", title=markup)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(serve().address)

    def check(place):
        expect(place).to_contain_text(markup)
        assert page.locator(".planted").count() == 0
        assert page.evaluate("[...document.querySelectorAll('html, dialog')].every(e => e.scrollWidth <= 360)")

    check(region(page, "Next"))
    check(card(page, 2))
    card(page, 2).locator(".open").click()
    check(page.get_by_role("dialog"))
    button(page.get_by_role("dialog"), "Graph").click()
    check(page.locator(".node").first)
    page.get_by_role("tab", name="Plan").click()
    region(page, "Next").get_by_label("Where to start").select_option("worktree")
    button(region(page, "Next"), "Start").click()
    check(page.get_by_label("The brief"))
    assert "issues/wp-1" in user.git("worktree", "list")


def test_the_page_lives_through_a_first_sync_a_lost_network_and_a_lost_server(serve, page, github):
    for number in range(1, 21):
        github.open(number)
    github.open(21, "Blocked by #1")
    released, banner = threading.Event(), page.locator("#banner")
    github.intercept = lambda seen: released.wait() and None
    try:
        board = serve()
        page.clock.install()
        page.goto(board.address)
        expect(page.get_by_text("Fetching the issues", exact=True)).to_be_visible()
    finally:
        released.set()
    expect(page.get_by_text("Synced just now")).to_be_visible()
    expect(button(page, "Sync")).to_be_enabled()
    button(page, "Show more (8 left)").click()
    expect(page.locator(".card")).to_have_count(21)

    github.fail(lambda seen: True, Answer(404, {"message": "Not Found"}))
    button(page, "Sync").click()
    expect(banner).to_contain_text("this plan may be out of date")
    button(card(page, 9), "Pin").click()
    said(page, "Pinned #9")

    github.recover()
    github.wait()
    github.close(1)
    github.open(22, title="Fresh")
    board.call("POST", "sync")
    page.clock.fast_forward(60_000)
    changes = page.get_by_role("complementary")
    expect(changes.locator("summary")).to_contain_text(["1 now ready", "1 new", "1 closed"])
    expect(banner).to_be_empty()
    button(page, "Mark as seen").click()
    expect(changes).to_contain_text("Nothing since you last looked")

    assert "The board goes on" in board.stop()
    page.clock.fast_forward(60_000)
    expect(banner).to_contain_text("The board does not answer")
    expect(card(page, 22)).to_contain_text("Fresh")


def test_controls_in_a_title_are_not_drawn_and_a_channel_that_cannot_work_is_named(serve, page, github):
    github.open(1, title="Ring\x07 \u202ethe bell")
    page.goto(serve().address)
    expect(card(page, 1)).to_contain_text("#1 Ring the bell")
    page.get_by_role("tab", name="Settings").click()
    page.get_by_label("Channel").select_option("custom")
    expect(page.locator("#settings .banner")).to_have_count(0)
    button(page, "Save").click()
    expect(page.locator("#settings .banner")).to_contain_text("notify.customCommand is empty")
