"""A user with a requirements file."""

LIBRARY = """# Town library

## Goals

- Shorter queues at the desk.

## Loans

Depends on: Members

- Lend a book in `app/loans.py`.

## Members

- Register readers in `app/members.py`.

## Opening hours

- Show the hours in `app/hours.py`.
"""


class Author:
    def __init__(self, user):
        self.user, self.root = user, user.clone

    def plan(self, source=None, *flags, given="needs.md"):
        if source is not None:
            self.user.write(given, source)
        return {one["slug"]: one for one in self.user.run("batch", "plan", given, "--json", *flags).json["modules"]}

    def changes(self, source=None, *flags, given="needs.md"):
        modules = self.plan(source, *flags, given=given)
        return {slug: one["action"].removesuffix("-plan") for slug, one in modules.items() if one["action"] != "no-op"}

    def refusal(self, source=None, *flags, given="needs.md"):
        """The error of a run that must change no file."""
        if source is not None:
            self.user.write(given, source)
        before = self.files()
        outcome = self.user.run("batch", "plan", given, *flags, status=1)
        assert (self.files(), outcome.out) == (before, "")
        return outcome.err

    def files(self):
        paths = (path for path in self.root.rglob("*") if ".git" not in path.parts)
        return {path.relative_to(self.root).as_posix(): path.is_file() and path.read_bytes() for path in paths}

    def read(self, name):
        return (self.root / name).read_text("utf-8")

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.user.write(name, self.read(name).replace(old, new, 1))

    def append(self, name, text):
        self.user.write(name, self.read(name) + text)
