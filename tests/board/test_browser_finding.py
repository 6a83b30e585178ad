"""In a real Chromium: finding things, reading them, and coming back to them."""

from tests.board.pages import button, card, expect, is_in_view, region, said, tab
from tests.support.programs import needs

pytestmark = needs("chromium")


def test_back_and_reload_return_to_the_place(serve, page, github, user):
    user.git("commit", "--allow-empty", "-m", "Begin")
    for number in range(1, 31):
        github.open(number)
    github.open(31, "Blocked by #20")
    user.run("sync")
    page.goto(serve().address)
    dialog, search, middle = page.get_by_role("dialog"), page.get_by_role("searchbox"), page.locator("[aria-current]")
    page.get_by_label("Where to start").select_option("worktree")
    with page.expect_response(lambda response: "q=job" in response.url):
        search.fill("job")
    button(page, "Show more (18 left)").click()
    card(page, 31).locator(".open").click()
    button(dialog, "Graph").click()
    page.locator(".node").first.click()
    expect(middle).to_contain_text("#20")
    page.reload()
    expect(middle).to_contain_text("#20")
    page.go_back()
    expect(middle).to_contain_text("#31")
    page.go_back()
    expect(dialog).to_contain_text("wp-31")
    page.reload()
    expect(dialog).to_contain_text("wp-31")
    page.go_back()
    expect(dialog).to_be_hidden()

    card(page, 28).locator(".open").focus()
    tab(page, "Settings").dispatch_event("click")
    expect(page.get_by_label("Sound")).to_be_visible()
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(card(page, 28)).to_be_in_viewport()
        expect(card(page, 28).locator(".open")).to_be_focused()
    expect(search).to_have_value("job")
    expect(page.get_by_label("Where to start")).to_have_value("worktree")


def test_what_changed_outlives_a_restart(serve, page, github, user):
    github.open(2, blockers=[github.open(1, title="First")])
    first = serve()
    first.order()
    first.stop()
    github.wait()
    github.open(3, title="Brief life")
    user.run("plan", "--refresh")
    github.wait()
    github.close(1)
    github.close(3)
    user.run("sync")
    page.goto(serve().address)
    changes = page.get_by_role("complementary")
    expect(changes.locator("summary")).to_contain_text(["1 now ready", "2 closed"])
    expect(changes.locator("[data-key=closed] li")).to_have_text(["#1 First", "#3 Brief life"])


def test_no_arrow_runs_through_a_node_and_a_blocked_card_says_where_to_begin(demo, page):
    expect(card(page, 22)).to_contain_text("#20 and #21 need a human first.")
    expect(card(page, 16)).to_contain_text("To get there, begin with #12.")
    button(card(page, 16), "#12").click()
    expect(page.get_by_role("dialog")).to_contain_text("wp-12-7")
    button(page, "Close").click()
    card(page, 20).locator(".open").press("g")
    expect(page.locator(".edge.cycle")).to_have_count(1)
    crossed = page.evaluate(
        """() => [...document.querySelectorAll('.edge')].flatMap(edge => {
            const step = edge.getTotalLength() / 50;
            const points = Array.from({ length: 48 }, (_, at) => edge.getPointAtLength(step * (at + 1)));
            const inside = node => points.some(({ x, y }) =>
                x > node.offsetLeft && x < node.offsetLeft + node.offsetWidth
                && y > node.offsetTop && y < node.offsetTop + node.offsetHeight);
            return [...document.querySelectorAll('.node')].filter(inside).map(node => node.textContent);
        })"""
    )
    assert (page.locator(".node").count(), crossed) == (3, [])


def test_search_finds_what_a_card_shows_and_opens_its_column(serve, page, github):
    github.open(1, title="Dark theme", labels=["P0"])
    github.open(2, title="A theme that is dark")
    github.open(12, "Blocked by #2")
    page.goto(serve().address)
    region(page, "Blocked").locator("summary").click()
    expect(card(page, 12)).to_be_hidden()
    for typed, numbers in {
        "critical": [1],
        "#12,": [12],
        '"dark theme"': [1],
        "https://github.com/octo/other/issues/1": [],
        "dark, theme": [1, 2],
        "“that is": [2],
        "(#1, octo/shop#12)": [1, 12],
        "https://example.org/octo/shop/issues/1": [],
        "https://github.com/Octo/Shop/issues/2#issuecomment-1": [2],
    }.items():
        page.get_by_role("searchbox").fill(typed)
        expect(page.locator(".card .number:visible")).to_have_text([f"#{number}" for number in numbers])


def test_in_a_sidebar_the_results_are_in_view_and_no_message_covers_a_button(demo, page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.get_by_role("searchbox").fill("pdf")
    expect(page.locator(".card")).to_have_count(1)
    assert is_in_view(button(card(page, 22), "Pin"))
    for content, within in (("main", card(page, 22)), ("#drawer-body", page.get_by_role("dialog"))):
        if content != "main":
            card(page, 22).locator(".open").click()
        button(within, "Pin" if content == "main" else "Unpin").click()
        said(page, "Pinned" if content == "main" else "neither")
        above, toast = page.locator(content).bounding_box(), page.locator("#toast").bounding_box()
        assert above["y"] + above["height"] <= toast["y"] + 1 < toast["y"] + toast["height"] <= 641


def test_details_have_the_thread_the_pull_requests_and_the_likely_files_as_text(serve, page, github, user):
    markup = "<b>bold</b>"
    user.write("src/checkout/basket.py", "def basket_total(): ...\n")
    user.git("add", ".")
    user.git("commit", "-m", "Begin")
    github.open(1, f"`basket_total` in src/checkout/basket.py is wrong. {markup}<!-- unseen -->", title="Wrong total")
    github.say(1, f"It is the rounding. {markup}")
    github.open(2, "See #1", title=f"Try {markup}", is_pull=True)
    page.goto(serve().address)
    button(region(page, "Next"), "Details").click()
    dialog = page.get_by_role("dialog")
    expect(dialog.locator(".post")).to_contain_text([f"is wrong. {markup}", f"It is the rounding. {markup}"])
    expect(dialog.get_by_role("link", name=f"#2 Try {markup}")).to_be_visible()
    expect(dialog.locator(".links code")).to_have_text(["src/checkout/basket.py"])
    assert (page.locator("b").count(), "unseen" in dialog.inner_text()) == (0, False)
    page.keyboard.press("r")
    expect(page.get_by_label("The brief")).to_contain_text("It is the rounding.")


def test_enter_in_the_search_goes_to_the_first_match_however_soon_it_comes(demo, page):
    search = page.get_by_role("searchbox")
    search.focus()
    search.evaluate(
        """box => {
            box.value = "#22";
            box.dispatchEvent(new Event("input"));
            box.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
        }"""
    )
    expect(page.locator(".card")).to_have_count(1)
    expect(card(page, 22).locator(".open")).to_be_focused()


def test_every_tab_says_that_the_address_is_that_of_an_earlier_run(serve, page):
    address = serve("demo", "--board").address
    for name in ("groom", "graph"):
        page.goto(f"{address}{name}&tab={name}")
        expect(page.locator("#banner")).to_contain_text("Open the address that the board printed")
        expect(tab(page, name)).to_have_attribute("aria-selected", "true")


def test_issue_text_in_a_warning_does_not_become_a_button(serve, page, github):
    github.open(1, '<!-- dsh-plan\nv: 1\nareas: [shop]\nsize: "`dsh-plan why 7`"\n-->')
    page.goto(serve().address)
    card(page, 1).locator(".open").click()
    warning = page.get_by_role("dialog").locator(".banner")
    expect(warning).to_contain_text("dsh-plan why 7")
    expect(warning.get_by_role("button")).to_have_count(0)
