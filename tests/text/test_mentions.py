"""Finding a checkout's paths in prose."""

import pytest

from dsh_plan.text.mentions import Tree

FILES = [
    "shop/cart.py",
    "shop/a/init.py",
    "shop/b/init.py",
    "web/[id]/page.tsx",
    "docs/送料 表.md",
    "Makefile",
    "run.py",
]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See shop/cart.py:12, then (Makefile).", ["shop/cart.py", "Makefile"]),
        ("原因はshop/cart.pyです", ["shop/cart.py"]),
        ("**cart.py** and .\\shop\\a\\init.py", ["shop/cart.py", "shop/a/init.py"]),
        ("`docs/送料 表.md`, web/[id]/page.tsx.", ["docs/送料 表.md", "web/[id]/page.tsx"]),
        ('File "/srv/app/shop/cart.py", line 3', ["shop/cart.py"]),
        ("at C:\\code\\shop\\cart.py", ["shop/cart.py"]),
        ("--- a/run.py", ["run.py"]),
        ("https://github.com/Octo/Shop/blob/fix/x/shop/cart.py#L3", ["shop/cart.py"]),
        ("all of web/ and shop/*.py", ["web", "shop/*.py"]),
        ("init.py is in two places", []),
        ("old/run.py, /usr/lib/run.py and shop/*.rs are not here", []),
        ("/venv/site-packages/shop/cart.py", []),
        ("https://github.com/other/shop/blob/main/shop/cart.py", []),
        ("the shop, the web and the docs", []),
    ],
)
def test_only_paths_that_the_checkout_has_are_found(text, expected):
    assert list(Tree(FILES).named_in(text, "octo/shop")) == expected
