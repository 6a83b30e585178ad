"""The store's format. `PRAGMA user_version` counts the migrations applied; a released one is never edited."""

_FIRST = (
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID",
    # The open issues and pull requests. The *_due columns and `unlisted` are what a sync has still to fetch.
    """CREATE TABLE items (
        number INTEGER PRIMARY KEY,
        digest TEXT NOT NULL,
        seen_at REAL NOT NULL,
        is_pull_request INTEGER NOT NULL,
        created_at TEXT NOT NULL,
        updated_at TEXT NOT NULL,
        parent INTEGER,
        open_blockers INTEGER NOT NULL,
        all_blockers INTEGER NOT NULL,
        open_children INTEGER NOT NULL,
        comments_expected INTEGER NOT NULL,
        blockers_due INTEGER NOT NULL DEFAULT 0,
        children_due INTEGER NOT NULL DEFAULT 0,
        check_due INTEGER NOT NULL DEFAULT 0,
        unlisted INTEGER NOT NULL DEFAULT 0,
        blockers TEXT NOT NULL DEFAULT '[]',
        children_elsewhere TEXT NOT NULL DEFAULT '[]',
        fields TEXT NOT NULL,
        reading TEXT NOT NULL,
        body TEXT NOT NULL
    )""",
    "CREATE INDEX items_by_parent ON items (parent) WHERE parent IS NOT NULL",
    # A comment that is not `confirmed` is being fetched again, and goes if it does not come back.
    """CREATE TABLE comments (
        id INTEGER PRIMARY KEY,
        number INTEGER NOT NULL REFERENCES items ON DELETE CASCADE,
        confirmed INTEGER NOT NULL,
        created_at TEXT NOT NULL,
        author TEXT NOT NULL,
        reading TEXT NOT NULL,
        body TEXT NOT NULL
    )""",
    "CREATE INDEX comments_by_number ON comments (number, confirmed)",
    "CREATE TABLE elsewhere (ref TEXT PRIMARY KEY, state TEXT NOT NULL, etag TEXT, checked_at REAL NOT NULL)",
    # A page of the listing. `digests` are those of its items when it was stored.
    "CREATE TABLE pages (url TEXT PRIMARY KEY, etag TEXT NOT NULL, next_url TEXT, numbers TEXT NOT NULL, digests TEXT)",
    "CREATE TABLE answers (key TEXT PRIMARY KEY, value REAL NOT NULL, choice TEXT) WITHOUT ROWID",
    # For a question about one issue, `other` is that issue again.
    """CREATE TABLE topics (
        one INTEGER, other INTEGER, question TEXT, vouched INTEGER NOT NULL, PRIMARY KEY (one, other, question)
    ) WITHOUT ROWID""",
    "CREATE TABLE dossiers (number INTEGER PRIMARY KEY REFERENCES items ON DELETE CASCADE, data TEXT NOT NULL)",
    # The tiers that the user set are among the overrides. `after_human` of those came before this one.
    "CREATE TABLE tiers (id INTEGER PRIMARY KEY, after_human INTEGER NOT NULL, data TEXT NOT NULL)",
    """CREATE TABLE plan_packages (
        position INTEGER PRIMARY KEY, id TEXT NOT NULL, status TEXT NOT NULL, rank TEXT NOT NULL, data TEXT NOT NULL
    )""",
    "CREATE INDEX plan_packages_by_status ON plan_packages (status, position)",
    "CREATE TABLE plan_issues (number INTEGER PRIMARY KEY, position INTEGER, data TEXT NOT NULL)",
    "CREATE TABLE plan_tags (kind TEXT, value TEXT, number INTEGER, PRIMARY KEY (kind, value, number)) WITHOUT ROWID",
    "CREATE TABLE plan_edges (blocker INTEGER, waiter INTEGER, PRIMARY KEY (blocker, waiter)) WITHOUT ROWID",
    "CREATE TABLE plan_humans (position INTEGER PRIMARY KEY, waiting INTEGER NOT NULL, data TEXT NOT NULL)",
    "CREATE TABLE plan_cycles (id INTEGER PRIMARY KEY, data TEXT NOT NULL)",
    "CREATE TABLE plan_warnings (position INTEGER PRIMARY KEY, number INTEGER, data TEXT NOT NULL)",
    "CREATE INDEX plan_warnings_by_number ON plan_warnings (number)",
)

_SECOND = (
    "ALTER TABLE items ADD COLUMN parent_elsewhere TEXT",
    # GitHub counted more open ones than its list showed.
    "ALTER TABLE items ADD COLUMN blockers_unread INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE items ADD COLUMN children_unread INTEGER NOT NULL DEFAULT 0",
    # These four are an `Outside`. Where there is none, `blockers` is NULL.
    "ALTER TABLE elsewhere ADD COLUMN original TEXT",
    "ALTER TABLE elsewhere ADD COLUMN parent TEXT",
    "ALTER TABLE elsewhere ADD COLUMN blockers TEXT",
    "ALTER TABLE elsewhere ADD COLUMN blockers_unread INTEGER NOT NULL DEFAULT 0",
    # The recent past. The body comes last, so that a replan reads none of it.
    """CREATE TABLE closed (
        number INTEGER PRIMARY KEY,
        unlisted INTEGER NOT NULL DEFAULT 0,
        is_pull_request INTEGER NOT NULL,
        created_at TEXT NOT NULL,
        closed_at TEXT NOT NULL,
        updated_at TEXT NOT NULL,
        ending TEXT NOT NULL,
        closed_by TEXT,
        parent INTEGER,
        author TEXT NOT NULL,
        title TEXT NOT NULL,
        labels TEXT NOT NULL,
        reading TEXT NOT NULL,
        body TEXT NOT NULL
    )""",
    # A format that keeps more of GitHub's answers has the next sync fetch everything again.
    "UPDATE meta SET value = json_set(value, '$.full_due', json('true')) WHERE key = 'sync'",
)

# A package goes by its first issue, and only the narrow `plan_places` knows its position, so that a package which moves
# up does not have all the rows in between written again. The plan is made anew.
_THIRD = (
    "DROP TABLE plan_packages",
    "CREATE TABLE plan_packages (package INTEGER PRIMARY KEY, rank TEXT NOT NULL, data TEXT NOT NULL)",
    """CREATE TABLE plan_places (
        package INTEGER PRIMARY KEY, position INTEGER NOT NULL, id TEXT NOT NULL, status TEXT NOT NULL
    )""",
    "CREATE INDEX plan_places_by_status ON plan_places (status, position)",
    "ALTER TABLE plan_issues RENAME COLUMN position TO package",
    "DELETE FROM meta WHERE key = 'plan'",
)

MIGRATIONS = (_FIRST, _SECOND, _THIRD)
