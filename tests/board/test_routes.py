import pytest


@pytest.fixture
def board(serve, github):
    github.open(1, title="Café menu", labels=["ui"])
    github.open(2)
    github.open(3, "Blocked by #2 and other/lib#4.")
    github.open(4, repo="other/lib")
    return serve()


def cards(view):
    return {name: [card["numbers"] for card in own["cards"]] for name, own in view["plan"]["columns"].items()}


def test_only_the_boards_own_page_with_the_token_is_answered(board):
    own = f"localhost:{board.port}"
    assert board.request("GET", "/api/status", Host=own, Origin=f"http://{own}").status == 200
    for token in (None, "Bearer wrong", "Bearer é", board.token):
        assert board.request("GET", "/api/status", Authorization=token).status == 401
    for headers in ({"Host": f"example.invalid:{board.port}"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}):
        assert [board.request("GET", path, **headers).status for path in ("/", "/api/status")] == [403, 403]
    for path in ("/", "/api.js", "/api/status", "/nothing"):
        response = board.request("GET", path, Authorization=None)
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        assert board.token.encode() not in response.data


def test_a_bad_body_is_refused_and_changes_nothing(board):
    bodies = {
        "override": [
            *(b"{", b"\xff", b"[" * 50_000, [], {}, {"issue": 1}, {"issue": 1, "action": ["pin"]}),
            *({"issue": issue, "action": "pin"} for issue in ("1", True, 1.5, [], -1, 99, 10**30)),
        ],
        "next": [{}, {"id": 2}, {"id": "wp-99"}, {"id": "wp-3"}, {"id": "wp-2", "where": "x"}, {"id": "wp-2", "x": 1}],
        "done": [{}, {"id": ""}, {"id": "wp-1-2"}],
    }
    before = board.call("GET", "plan")["workPackages"]
    for route, own in bodies.items():
        assert all(board.call("POST", route, body, status=400)["error"] for body in own)
    assert board.call("GET", "plan")["workPackages"] == before
    assert "#99 is not an open issue" in board.call("GET", "why?issue=99", status=400)["error"]


def test_the_board_and_the_terminal_share_one_plan(board, user):
    board.call("POST", "override", {"issue": 1, "action": "pin"})
    assert user.run("next", "--json").json["package"]["id"] == "wp-1"
    assert cards(board.call("GET", "view"))["ready"] == [[1], [2]]
    user.run("defer", 1)
    assert cards(board.call("GET", "view"))["ready"] == [[2], [1]]
    served, printed = board.call("GET", "plan"), user.run("plan", "--json", "--offline").json
    assert served | {"generatedAt": None} == printed | {"generatedAt": None}
    why = board.call("GET", "why?issue=3")
    assert [(row["name"], row["status"]) for row in why["waitsFor"]["rows"]] == [
        ("#2", "ready"),
        ("other/lib#4", "other-repo"),
    ]
    assert why["reasons"][0] in user.run("why", 3).out


def test_start_makes_the_branch_and_returns_the_brief(board, user):
    user.git("commit", "--allow-empty", "-m", "Begin")
    assert "Closes #2" in board.call("POST", "next", {"id": "wp-2"})["brief"]
    assert user.git("branch", "--show-current") == "issues/wp-2"
    assert board.call("POST", "next", {"id": "wp-1", "where": "here"})["branch"] is None
    board.call("POST", "done", {"id": "wp-2"})
    board.call("POST", "stop", {"id": "wp-1"})
    statuses = {one["id"]: one["status"] for one in board.call("GET", "plan")["workPackages"]}
    assert statuses == {"wp-2": "done", "wp-1": "ready", "wp-3": "blocked"}


def test_search_takes_words_labels_numbers_and_urls(board):
    board.order()
    for query in ("CAFE", "menu+ui", "%231", "https://github.com/octo/shop/issues/1", "wp-1"):
        assert cards(board.call("GET", f"view?q={query}"))["ready"] == [[1]], query
    assert cards(board.call("GET", "view?q=menu+job"))["ready"] == []


def test_settings_are_saved_whole_or_not_at_all_and_never_the_command(board, config):
    config.write_text(original := "# Mine\nnotify:\n  channel: none\n  customCommand: say {title}\n")
    shown = board.call("GET", "settings")
    assert (shown["customCommand"], shown["minIntervalMs"]) == ("say ***", 3000)
    assert board.call("PUT", "settings", shown) == shown
    for bad in (
        {"customCommand": "other"},
        {"customCommand": None},
        {"minIntervalMs": -1},
        {"channel": "pigeon"},
        {"triggers": None},
        {"triggers": {"nope": None}},
        {"appName": "a\0"},
        {"appName": " "},
        {"minIntervalMs": 1e30},
        {"sound": {}},
        {"triggers.goal": False},
    ):
        board.call("PUT", "settings", {"verbose": True} | bad, status=400)
    assert config.read_text() == original
    for name in ("yes", "null", "a: b # c", '“日本語” "x"\n'):
        assert board.call("PUT", "settings", {"appName": name})["appName"] == name
    saved = board.call("PUT", "settings", {"appName": None, "triggers": {"goal": False}})
    assert saved == shown | {"triggers": shown["triggers"] | {"goal": False}}
    assert config.read_text().startswith(original)


def test_a_broken_settings_file_is_named_and_the_board_recovers(board, config):
    board.order()
    config.write_text("notify: [")
    for route in ("view", "settings"):
        assert "config.yaml" in board.call("GET", route, status=503)["error"]
    config.write_text("notify: {channel: none}")
    assert board.order() == ["wp-2", "wp-1", "wp-3"]


def test_offline_it_shows_what_is_stored_and_asks_nothing(serve, user, github):
    github.open(1)
    board = serve("board", "--offline")
    assert "dsh-plan sync" in board.call("GET", "view", status=503)["error"]
    user.run("sync")
    github.asked()
    assert "--offline" in board.call("POST", "sync", status=400)["error"]
    assert board.call("POST", "next", {"id": "wp-1", "where": "here"})["package"]["status"] == "in_progress"
    assert github.asked() == []
