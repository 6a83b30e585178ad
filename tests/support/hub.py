"""Issues on a made-up GitHub: what people do to them, and the JSON that the API gives for them."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timezone
from itertools import count
from urllib.parse import urlencode

SLUG = "octo/shop"


def stamp(seconds):
    return datetime.fromtimestamp(seconds, timezone.utc).isoformat().replace("+00:00", "Z")


@dataclass
class Answer:
    status: int
    body: object = None
    headers: dict = field(default_factory=dict)


@dataclass(eq=False)
class Note:
    id: int
    body: str
    login: str
    association: str
    created: int
    updated: int
    minimized: dict | None = None


@dataclass(eq=False)
class Ticket:
    """An issue or pull request. Setting a field directly is a change that `updated_at` does not show."""

    repo: str
    number: int
    created: int
    updated: int
    title: str
    body: str | None = None
    is_open: bool = True
    is_pull: bool = False
    labels: list = field(default_factory=list)
    assignees: list = field(default_factory=list)
    login: str = "maintainer"
    association: str = "MEMBER"
    blockers: list = field(default_factory=list)
    parent: "Ticket | None" = None
    notes: list = field(default_factory=list)
    # Laid over its JSON.
    extra: dict = field(default_factory=dict)


class Hub:
    """The clock moves only by `wait`, and is nowhere near this machine's."""

    def __init__(self, url):
        self.url, self.slug, self.repo_id = url, SLUG, 4242
        self.clock = 1_750_000_000
        self.private = False
        # Laid over the repo's JSON.
        self.facts = {}
        # Their issues are counted, but not shown.
        self.secret_repos = set()
        self.viewer = "maintainer"
        # Whether the list of comments names its last page.
        self.gives_last = False
        self.tickets = {}
        self._left = {}
        self._former_names = set()
        self._note_ids = count(1)

    def __getitem__(self, number):
        return self.tickets[self.slug, number]

    def wait(self, seconds=600):
        self.clock += seconds

    def open(self, number, body=None, *, repo=None, title=None, **fields):
        ticket = Ticket(repo or self.slug, number, self.clock, self.clock, title or f"Job {number}", body, **fields)
        self.tickets[ticket.repo, number] = ticket
        return ticket

    def update(self, number, **fields):
        vars(self[number]).update(fields, updated=self.clock)

    def close(self, number):
        self.update(number, is_open=False)

    def end(self, number, by="maintainer", merged=False):
        """Close it, with who did so and when."""
        self.close(number)
        self[number].extra |= {"closed_by": {"login": by}, "closed_at": stamp(self.clock)}
        if merged:
            self[number].extra["pull_request"] = {"merged_at": stamp(self.clock)}

    def say(self, number, body, login="maintainer", association="MEMBER"):
        note = Note(next(self._note_ids), body, login, association, self.clock, self.clock)
        ticket = number if isinstance(number, Ticket) else self[number]
        ticket.notes, ticket.updated = [*ticket.notes, note], self.clock
        return note

    def delete(self, number):
        self._left[number] = None
        del self.tickets[self.slug, number]

    def transfer(self, number, repo, new_number):
        ticket = self._left[number] = self.tickets.pop((self.slug, number))
        ticket.repo, ticket.number = repo, new_number
        self.tickets[repo, new_number] = ticket

    def rename(self, slug):
        for ticket in self._of(self.slug):
            ticket.repo = slug
        self.tickets = {(ticket.repo, ticket.number): ticket for ticket in self.tickets.values()}
        self._former_names.add(self.slug)
        self.slug = slug

    def get(self, path, query):
        if path == "/user":
            return Answer(200, {"login": self.viewer})
        match = re.fullmatch(rf"/(?:repositories/{self.repo_id}|repos/([^/]+/[^/]+))(.*)", path)
        if not match:
            return Answer(404, {"message": "Not Found"})
        repo, rest = (match[1] or self.slug).lower(), match[2]
        by_id = f"{self.url}/repositories/{self.repo_id}{rest}"
        if repo in self._former_names:
            return Answer(301, {}, {"Location": f"{by_id}?{urlencode(query)}"})
        if one := re.fullmatch(r"/issues/(\d+)(.*)", rest):
            return self._of_ticket(repo, int(one[1]), one[2], by_id, query)
        own = self._of(repo)
        if repo != self.slug or rest not in ("", "/issues", "/issues/comments"):
            return Answer(404, {"message": "Not Found"})
        if not rest:
            counted = sum(ticket.is_open for ticket in own)
            facts = {"id": self.repo_id, "full_name": repo, "private": self.private, "open_issues_count": counted}
            return Answer(200, facts | self.facts)
        since = query.get("since") and datetime.fromisoformat(query["since"].replace("Z", "+00:00")).timestamp()
        if rest == "/issues/comments":
            notes = {note.id: (t, note) for t in own for note in t.notes if note.updated >= (since or 0)}
            answer = self._page(notes, self._notes_json, by_id, query)
            if self.gives_last and answer.headers:
                answer.headers["Link"] += f', <{by_id}?page={-(-len(notes) // 100)}>; rel="last"'
            return answer
        states = {"all": (True, False), "closed": (False,)}.get(query.get("state"), (True,))
        wanted = (t for t in own if t.is_open in states and t.updated >= (since or 0))
        if query.get("sort") == "updated":
            return self._page({t.updated * 10**5 + t.number: t for t in wanted}, self._tickets_json, by_id, query)
        return self._page({ticket.number: ticket for ticket in wanted}, self._tickets_json, by_id, query)

    def _of(self, repo):
        return [ticket for ticket in self.tickets.values() if ticket.repo == repo]

    def _of_ticket(self, repo, number, rest, by_id, query):
        ticket = self.tickets.get((repo, number))
        if ticket is None and repo == self.slug and number in self._left and not rest:
            moved = self._left[number]
            there = moved and {"Location": f"{self.url}/repos/{moved.repo}/issues/{moved.number}"}
            return Answer(301, {}, there) if moved else Answer(410, {"message": "This issue was deleted"})
        if ticket is None or repo in self.secret_repos:
            return Answer(404, {"message": "Not Found"})
        if not rest:
            return Answer(200, self._tickets_json([ticket])[0])
        if repo != self.slug:
            by_id = f"{self.url}/repos/{repo}/issues/{number}{rest}"
        if rest == "/comments":
            return self._page({note.id: (ticket, note) for note in ticket.notes}, self._notes_json, by_id, query)
        related = {"/sub_issues": self._children()[ticket], "/dependencies/blocked_by": self._existing(ticket.blockers)}
        shown = [one for one in related[rest] if one.repo not in self.secret_repos]
        return self._page(dict(enumerate(shown)), self._tickets_json, by_id, query)

    def _page(self, rows, to_json, url, query):
        """`rows` are by a key that gives their order. A link carries the last key as its cursor."""
        sign = -1 if query.get("direction") == "desc" else 1
        keys = sorted(sign * key for key in rows if sign * key > float(query.get("after", "-inf")))
        size = min(100, int(query.get("per_page", 30)))
        following = keys[size:] and {"Link": f'<{url}?{urlencode(query | {"after": keys[size - 1]})}>; rel="next"'}
        return Answer(200, to_json([rows[sign * key] for key in keys[:size]]), following or {})

    def _existing(self, tickets):
        return [ticket for ticket in tickets if self.tickets.get((ticket.repo, ticket.number)) is ticket]

    def _children(self):
        children = defaultdict(list)
        for ticket in self.tickets.values():
            children[ticket.parent].append(ticket)
        return children

    def _link(self, ticket):
        return f"{self.url}/repos/{ticket.repo}/issues/{ticket.number}"

    def _tickets_json(self, tickets):
        children = self._children()
        waiters = Counter(blocker for one in self.tickets.values() if one.is_open for blocker in one.blockers)
        return [self._ticket_json(ticket, children[ticket], waiters[ticket]) for ticket in tickets]

    def _ticket_json(self, ticket, children, waiters):
        blockers = self._existing(ticket.blockers)
        relations = {
            "parent_issue_url": self._link(ticket.parent)
            if ticket.parent and self._existing([ticket.parent])
            else None,
            "sub_issues_summary": {"total": len(children), "completed": sum(not one.is_open for one in children)},
            "issue_dependencies_summary": {
                "total_blocked_by": len(blockers),
                "blocked_by": sum(one.is_open for one in blockers),
                "blocking": waiters,
            },
        }
        return {
            "repository_url": f"{self.url}/repos/{ticket.repo}",
            "number": ticket.number,
            "state": "open" if ticket.is_open else "closed",
            "title": ticket.title,
            "body": ticket.body,
            "labels": [{"name": name} for name in ticket.labels],
            "assignees": [{"login": login} for login in ticket.assignees],
            "comments": len(ticket.notes),
            **_post_json(ticket),
            **({"pull_request": {"url": self._link(ticket)}} if ticket.is_pull else relations),
            **ticket.extra,
        }

    def _notes_json(self, pairs):
        return [
            {"id": note.id, "issue_url": self._link(on), "body": note.body, "minimized": note.minimized}
            | _post_json(note)
            for on, note in pairs
        ]


def _post_json(post):
    return {
        "user": {"login": post.login, "type": "Bot" if post.login.endswith("[bot]") else "User"},
        "author_association": post.association,
        "created_at": stamp(post.created),
        "updated_at": stamp(post.updated),
    }
