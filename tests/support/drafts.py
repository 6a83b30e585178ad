"""Small drafts and commit messages."""

GOOD_BLOCK = "<!-- dsh-plan\nv: 1\nareas: [cart]\nsize: S\n-->\n"
BAD_BLOCK = GOOD_BLOCK.replace("size: S", "size: huge")
VALUES = {"v": 1, "areas": ["cart"], "size": "S"}

NO_BLOCK = "# Keep the cart\n\n"
GOOD = NO_BLOCK + GOOD_BLOCK
# Its error is at line 6, column 7.
BAD = NO_BLOCK + BAD_BLOCK
