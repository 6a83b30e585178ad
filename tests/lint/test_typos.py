"""Which paths are typos, and which are new files."""

import unicodedata

import pytest

from dsh_plan.lint.typos import TrackedFiles

TRACKED = """README.md .github/ci.yml lib/cart/totals.go lib/cart/a.go lib/cart/get.go lib/price_list.go web/Button.tsx
web/[id]/page.vue db/0007_orders.sql api/v1/routes.go locales/fr/shop.json native/scan.c
dist/cart.js dist/cart.mjs dist/shop.js docs/設計書類.md docs/ガイド.md"""
CHECKOUT = TrackedFiles(unicodedata.normalize("NFD", TRACKED).split())


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("lib/cart/total.go", "lib/cart/totals.go"),
        ("lib/cart/tottals.go", "lib/cart/totals.go"),
        ("lib/cart/totels.go", "lib/cart/totals.go"),
        ("lib/cart/toatls.go", "lib/cart/totals.go"),
        ("lbi/cart/totals.go", "lib/cart/totals.go"),
        ("lib/carts/totals.go", "lib/cart/totals.go"),
        ("lib/carttotals.go", "lib/cart/totals.go"),
        ("lib/cart.totals.go", "lib/cart/totals.go"),
        ("lib/price-list.go", "lib/price_list.go"),
        ("Lib/Cart/totals.go", "lib/cart/totals.go"),
        ("readme.md", "README.md"),
        ("github/ci.yml", ".github/ci.yml"),
        (".github/ci.yaml", ".github/ci.yml"),
        ("web/Button.ts", "web/Button.tsx"),
        ("web/[id]/pgae.vue", "web/[id]/page.vue"),
        ("lib/crat/", "lib/cart"),
        ("README.md lib/cart/", "README.md, lib/cart/"),
        ("README.md; native/scan.c", "README.md, native/scan.c"),
        ("native/scan.c:120", "native/scan.c"),
        ("native/scan.c#L4-L9", "native/scan.c"),
        ("lib/crat/*.go", "lib/cart/*.go"),
        ("lib/cart/{new,total}.go", "lib/cart/totals.go"),
    ],
)
def test_a_typo_is_traced_to_the_path_that_exists(typed, meant):
    assert CHECKOUT.meant_by(typed) == meant


@pytest.mark.parametrize(
    "entry", ["lib/cart/totals.go", "lib/cart/", "lib", ".", "**/*.go", "lib/cart/{total,get}.go", "docs/ガイド.md"]
)
def test_an_entry_that_matches_is_fine(entry):
    assert CHECKOUT.meant_by(entry) is None


@pytest.mark.parametrize(
    "entry",
    [
        "lib/cart/coupons.go",
        "lib/cart/totals_test.go",
        "lib/cart/totals2.go",
        "lib/cart/b.go",
        "docs for sellers.md",
        "lib/cart/set.go",
        "lib/cart_totals.go",
        "lib/carts/new.go",
        "lib/crat/*.rs",
        "db/0008_orders.sql",
        "api/v2/routes.go",
        "locales/fi/shop.json",
        "native/scan.h",
        "dist/shop.mjs",
        "docs/設定書類.md",
    ],
)
def test_a_new_file_is_fine_even_beside_one_with_a_like_name(entry):
    assert CHECKOUT.meant_by(entry) is None
