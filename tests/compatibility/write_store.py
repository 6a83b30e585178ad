"""Write the store of the current format into `stores/`: `python -m tests.compatibility.write_store`.

It is the store of the format before, migrated and then synced, with some closed items, from the mock server.
"""

import json
import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from dsh_plan import open_repo
from dsh_plan.store.layout import MIGRATIONS
from tests.compatibility.test_stores import reading
from tests.support.github import GitHub
from tests.support.hub import SLUG

STORES = Path(__file__).with_name("stores")


def fill(github, titles):
    for number, title in titles.items():
        github.open(int(number), title=title)
    last = max(map(int, titles))
    github[1].body = "<!-- dsh-plan\nv: 1\nareas: [shop]\nsize: S\n-->"
    github[3].blockers = [github[2], github.open(1, repo="octo/lib")]
    github.open(last + 1)
    github.open(last + 2, f"Fixes #{last + 1}", is_pull=True)
    github.end(last + 2, merged=True)


def main():
    former, folder = (STORES / f"format-{len(MIGRATIONS) + step}" for step in (-1, 0))
    github = GitHub()
    fill(github, json.loads((former / "expected.json").read_text("utf-8"))["titles"])
    with TemporaryDirectory() as home:
        os.environ.update(DSH_PLAN_HOME=home, DSH_PLAN_API_URL=github.url, GH_TOKEN="none", XDG_CONFIG_HOME=home)
        os.chdir(home)
        data = shutil.copytree(former, Path(home, "github.com"))
        with open_repo(SLUG) as workspace:
            workspace.sync()
        expected = reading()
        folder.mkdir(exist_ok=True)
        for name in ("octo__shop.db", "octo__shop.overrides.json"):
            shutil.copyfile(data / name, folder / name)
    (folder / "expected.json").write_text(json.dumps(expected, indent=2, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    main()
