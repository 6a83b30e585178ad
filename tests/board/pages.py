"""Ways to the parts of the page. A test module that imports this is skipped without playwright."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=60_000)


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def card(page, number):
    return page.locator(f'.card:has([data-key="card-{number}"])')


def said(page, words):
    """An action says how it went once the page is redrawn."""
    expect(page.locator("#toast")).to_contain_text(words)


def tab(page, name):
    return page.get_by_role("tab", name=name)


def is_in_view(locator):
    """Whether a click on its middle would reach it, with no scrolling."""
    return locator.evaluate(
        """element => {
            const { left, top, width, height } = element.getBoundingClientRect();
            return element.contains(document.elementFromPoint(left + width / 2, top + height / 2));
        }"""
    )
