"""What holds for any block, tried on seeded random ones."""

from random import Random

import yaml

from dsh_plan.block import parse_block, read_block, render_block
from dsh_plan.block.canonical import canonical_rewrite
from dsh_plan.block.locate import locate
from dsh_plan.block.normal import normal_area, normal_path
from dsh_plan.block.reader import read_located
from dsh_plan.errors import BlockError
from dsh_plan.model import Block

ROUNDS = 300
AWKWARD = [
    *"ab税é7７ \t\u3000'\"`“「#＃,，、:：[]{}*?!&|>@%-./\\~=",
    *("no", "null", "1e3", ".5", "..", ": ", " #", "<!--", "<!-- dsh-plan", "```", "\\u00e9", "\ufeff", "\uffff"),
]
FULL_WIDTH = str.maketrans(":,#0123456789 ", "：，＃０１２３４５６７８９\u3000")


def awkward_word(random):
    return "".join(random.choices(AWKWARD, k=random.randint(1, 4)))


def awkward_block(random):
    word = awkward_word(random)
    return random.choice(
        [
            Block((normal_area(word), "z"), "S"),
            Block(("z",), "M", files=("z", normal_path(word))),
            Block(("z",), "L", depends_on=(random.randint(1, 10**6),), acceptance=word),
        ]
    )


def test_a_rendered_block_reads_back_equal_here_and_as_yaml():
    random, rendered = Random(1), 0
    for _ in range(3 * ROUNDS):
        block = awkward_block(random)
        try:
            text = render_block(block)
        except BlockError:
            continue
        rendered += 1
        assert parse_block(text) == read_located(locate(text)).block == block, text
        assert yaml.safe_load(text.removeprefix("<!-- dsh-plan").removesuffix("-->\n")) == block.to_json(), text
    assert rendered > 2 * ROUNDS


def ordinary_block(random):
    def some(choices, least=0):
        return tuple(random.sample(choices, random.randint(least, 3)))

    return Block(
        some(["tax", "on", "503", "請求", "dark-mode", "c#"], least=1),
        random.choice("SML"),
        files=some(["*.go", "web/[id]/a.vue", "lib/{a,b}.go", "docs/", "My Notes/v2.md", "**/x?.c"]),
        depends_on=some([1, 8, 64, 1200]),
        acceptance=random.choice([None, "fixes #8: done", "`x` is [ok]", "合計：１、２"]),
    )


def retyped_item(random, key, item):
    spellings = {
        "areas": [item, str(item).upper()],
        "files": [item, f"./{item}", str(item).replace("/", "\\")],
        "dependsOn": [item, f"#{item}", f"0{item}"],
    }
    return str(random.choice(spellings.get(key, [item, str(item).lower()])))


def retyped_entry(random, key, value):
    name = random.choice([key, key.upper(), key.lower(), key.replace("On", "_on"), key.replace("On", "-on")])
    start = name + random.choice([":", ": ", ":\t", " :  "])
    if key == "acceptance":
        return start + random.choice(["{}", '"{}"', "'{}'"]).format(value)
    typed = [retyped_item(random, key, item) for item in (value if isinstance(value, list) else [value])]
    quote = random.choice(["", "", "'", '"'])
    items = [quote + item + quote for item in typed]
    comment = random.choice(["", "", "  # it's [odd, but: fine"])
    if isinstance(value, list):
        items += items[: random.randint(0, 1)]
        layouts = [
            ", ".join(items) + random.choice(["", ","]),
            "[" + ",".join(items) + random.choice(["]", ", ]"]),
            "".join(f"{comment}\n{random.choice(['', '  '])}- {item}" for item in items),
            "[" + "".join(f"{comment}\n  {item}," for item in items) + "\n]",
        ]
        items = [random.choice(layouts)]
    entry = start + items[0] + comment
    return entry.translate(FULL_WIDTH) if not quote and key != "files" and random.random() < 0.3 else entry


def retyped(random, block):
    entries = [retyped_entry(random, key, value) for key, value in block.to_json().items()]
    entries += random.sample(["", "# a note", "  "], random.randint(0, 2))
    random.shuffle(entries)
    text = "\n".join([random.choice(["<!-- dsh-plan", "<!--DSH-Plan "]), *entries]) + random.choice(["\n-->", " -->"])
    margin, line_end = random.choice(["", "  ", "\t"]), random.choice(["\n", "\r\n"])
    return random.choice(["", "\ufeff", "Text\n\n"]) + line_end.join(margin + line for line in text.split("\n"))


def test_a_block_reads_the_same_however_it_is_retyped():
    random = Random(2)
    for _ in range(ROUNDS):
        block = ordinary_block(random)
        text = retyped(random, block)
        assert parse_block(text) == block, text


def test_a_damaged_block_gives_values_or_errors_that_point_into_the_text():
    random = Random(3)
    for _ in range(2 * ROUNDS):
        characters = list(retyped(random, ordinary_block(random)).replace("\r", "").removeprefix("\ufeff"))
        for _ in range(random.randint(1, 4)):
            at = random.randrange(1, len(characters))
            characters[at : at + random.randint(0, 3)] = random.choice([*AWKWARD, "\n", "\0", "-->", "\ud800"])
        text = "".join(characters)
        reading, lines = read_block(text), text.split("\n")
        assert reading.line is None or bool(reading.block) != bool(reading.errors), text
        assert all(1 <= error.column <= len(lines[error.line - 1]) for error in reading.errors), text
        assert not reading.block or parse_block(render_block(reading.block)) == reading.block, text


def test_the_short_cut_for_canonical_blocks_changes_no_reading():
    random, taken = Random(4), 0
    for _ in range(6 * ROUNDS):
        characters = list(render_block(ordinary_block(random)))
        for _ in range(random.randint(0, 2)):
            at = random.randrange(len("<!-- dsh-plan\n"), len(characters))
            characters[at : at + random.randint(0, 2)] = random.choice([*AWKWARD, "\n", "", "0", ", ", "''"])
        text = "".join(characters)
        quick, whole = read_block(text), read_located(locate(text))
        taken += quick.typed.is_as_written
        assert (quick, quick.typed.data) == (whole, whole.typed.data), text
        assert not quick.typed.is_as_written or canonical_rewrite(text, whole.block, whole.typed) is None, text
    assert 2 * ROUNDS < taken < 4 * ROUNDS
