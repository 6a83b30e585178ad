"""The commands that the README and the guides show, run in a real clone, and their output compared with the page."""

import re

import pytest

from tests.support.backlogs import block
from tests.support.docs import GUIDES, README, fenced

DAY = 86400
FILES = {
    "shop/cart.py": "def apply_coupon(cart, coupon):\n    return cart.total - coupon.value\n",
    "shop/invoice.py": "def round_total(lines):\n    return sum(round(line, 2) for line in lines)\n",
    "shop/mail.py": "def send_receipt(address):\n    smtp.send(address)\n",
    "shop/search.py": "def find_products(query):\n    return index.get(query)\n",
}


@pytest.fixture
def shop(user, github, monkeypatch):
    """The repo that the guides speak of."""
    github.open(1, "`round_total` rounds each line, so the sum drifts.", title="Invoice totals are a cent off")
    github.open(2, "Blocked by #1.", title="Email invoices as PDF", labels=["P1"])
    github.open(3, "A search for cafe should find café.", title="Search ignores accents", labels=["bug"])
    github.open(4, "The shop is too bright at night.", title="Add a dark theme")
    github.open(5, block(files=["shop/cart.py"]), title="Let a coupon expire", assignees=["colleague"])
    github.wait(DAY)
    github.say(1, "Round once, at the end.")
    github.wait(2 * DAY)
    # Fixed dates give the commits fixed ids.
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_DATE", f"{github.clock} +0000")
    for name, text in FILES.items():
        user.write(name, text)
    user.git("add", "--all")
    user.git("commit", "--message", "Open the shop")
    return user


def leave_a_mess(user, github):
    """What the guide to grooming finds."""
    github.open(6, title="Choose a payment provider")
    github.open(7, "Blocked by #6.", title="Take card payments", labels=["blocked"])
    github.end(6)
    user.write("shop/search.py", "def find_products(query):\n    return index.get(fold(query))\n")
    user.git("commit", "--all", "--message", "Fold accents", "--message", "Solves #3.")


def steps(page):
    """Each `$ command` of the page's console blocks, with the output that stands below it."""
    for part in fenced(page, "console"):
        for step in re.split(r"^\$ ", part, flags=re.MULTILINE)[1:]:
            yield step.partition("\n")[::2]


def is_shown(output, shown):
    """A line of `...` on the page stands for any lines, and a command with nothing below it may print anything."""
    pieces = re.split(r"^ *\.\.\.\n", shown or "...\n", flags=re.MULTILINE)
    return bool(re.fullmatch(r"(?:.*\n)*?".join(map(re.escape, pieces)), output))


@pytest.mark.parametrize("page", [README, *GUIDES], ids=lambda page: page.name)
def test_the_commands_work_and_print_what_the_page_shows(shop, github, page, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    demo = shop.run("demo").out
    if page.name == "grooming.md":
        leave_a_mess(shop, github)
    for name, text in re.findall(r"`(\S+\.md)`[^`]*:\n\n```markdown\n([^`]*)```", page.read_text("utf-8")):
        shop.write(name, text)
    for command, shown in steps(page):
        if shown.startswith("example/notes"):
            assert is_shown(demo, f"...\n$ {command}\n{shown}...\n"), demo
        else:
            output = shop.shell("sh", "-c", f"exec 2>&1; {command}", status=int("error: " in shown)).out
            assert is_shown(output, shown), f"$ {command}\n{output}"
