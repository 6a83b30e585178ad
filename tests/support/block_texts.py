"""Hypothesis strategies for blocks, and for the ways in which people type and damage them."""

from hypothesis import strategies as st

from dsh_plan.block.normal import normal_area, normal_path
from dsh_plan.model import Block

AWKWARD = [
    *"ab税é7７ \t\u3000'\"`“「#＃,，、:：[]{}*?!&|>@%-./\\~=",
    *("no", "null", "1e3", ".5", "..", ": ", " #", "<!--", "<!-- dsh-plan", "```", "\\u00e9", "\ufeff", "\uffff"),
]
FULL_WIDTH = str.maketrans(":,#0123456789 ", "：，＃０１２３４５６７８９\u3000")


def _some(choices, least=0):
    return st.lists(st.sampled_from(choices), min_size=least, max_size=3, unique=True).map(tuple)


_awkward_words = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=4).map("".join)
awkward_blocks = st.one_of(
    _awkward_words.map(lambda word: Block((normal_area(word), "z"), "S")),
    _awkward_words.map(lambda word: Block(("z",), "M", files=("z", normal_path(word)))),
    st.builds(
        Block, st.just(("z",)), st.just("L"), depends_on=st.tuples(st.integers(1, 10**6)), acceptance=_awkward_words
    ),
)
ordinary_blocks = st.builds(
    Block,
    _some(["tax", "on", "503", "請求", "dark-mode", "c#"], least=1),
    st.sampled_from("SML"),
    files=_some(["*.go", "web/[id]/a.vue", "lib/{a,b}.go", "docs/", "My Notes/v2.md", "**/x?.c"]),
    depends_on=_some([1, 8, 64, 1200]),
    acceptance=st.sampled_from([None, "fixes #8: done", "`x` is [ok]", "合計：１、２"]),
)


def _retyped_item(pick, key, item):
    spellings = {
        "areas": [item, str(item).upper()],
        "files": [item, f"./{item}", str(item).replace("/", "\\")],
        "dependsOn": [item, f"#{item}", f"0{item}"],
    }
    return str(pick(*spellings.get(key, [item, str(item).lower()])))


def _retyped_entry(pick, key, value):
    name = pick(key, key.upper(), key.lower(), key.replace("On", "_on"), key.replace("On", "-on"))
    start = name + pick(":", ": ", ":\t", " :  ")
    if key == "acceptance":
        return start + pick("{}", '"{}"', "'{}'").format(value)
    typed = [_retyped_item(pick, key, item) for item in (value if isinstance(value, list) else [value])]
    quote = pick("", "", "'", '"')
    items = [quote + item + quote for item in typed]
    comment = pick("", "", "  # it's [odd, but: fine")
    if isinstance(value, list):
        items += items[: pick(0, 1)]
        layouts = [
            ", ".join(items) + pick("", ","),
            "[" + ",".join(items) + pick("]", ", ]"),
            "".join(f"{comment}\n{pick('', '  ')}- {item}" for item in items),
            "[" + "".join(f"{comment}\n  {item}," for item in items) + "\n]",
        ]
        items = [pick(*layouts)]
    entry = start + items[0] + comment
    return entry.translate(FULL_WIDTH) if not quote and key != "files" and pick(False, False, True) else entry


@st.composite
def retyped_blocks(draw):
    """A block, and one of the texts that mean it."""

    def pick(*choices):
        return draw(st.sampled_from(choices))

    block = draw(ordinary_blocks)
    entries = [_retyped_entry(pick, key, value) for key, value in block.to_json().items()]
    entries = draw(st.permutations([*entries, *draw(_some(["", "# a note", "  "]))]))
    text = "\n".join([pick("<!-- dsh-plan", "<!--DSH-Plan "), *entries]) + pick("\n-->", " -->")
    margin, line_end = pick("", "  ", "\t"), pick("\n", "\r\n")
    return block, pick("", "\ufeff", "Text\n\n") + line_end.join(margin + line for line in text.split("\n"))


@st.composite
def damaged(draw, texts, pieces, *, times, start=0, longest_cut=3):
    """A text in which short stretches from `start` on have given way to one of the pieces."""
    text = draw(texts)
    for _ in range(draw(st.sampled_from(times))):
        at, cut = draw(st.sampled_from(range(start, len(text)))), draw(st.integers(0, longest_cut))
        text = text[:at] + draw(st.sampled_from(pieces)) + text[at + cut :]
    return text
