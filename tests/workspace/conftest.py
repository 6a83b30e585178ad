import pytest


@pytest.fixture
def clone(user):
    """The user, with one commit on main."""
    user.write("shop.py", "print('shop')\n")
    user.git("add", "--all")
    user.git("commit", "--message", "Begin")
    return user


@pytest.fixture
def order(user):
    """The packages of the stored plan, each as `id` or `id:status` where it is not ready."""

    def read():
        packages = user.run("plan", "--offline", "--json").json["workPackages"]
        return [package["id"] + f":{package['status']}".removesuffix(":ready") for package in packages]

    return read


@pytest.fixture
def refused(user, home, order):
    """Run a command that must fail, check that it changed neither the plan nor the clone, and give its message."""

    def everything():
        git = [user.git(*command.split()) for command in ("status --branch -s", "branch", "worktree list", "diff")]
        return order(), [path.read_text() for path in home.rglob("*.overrides.json")], git

    def run(*arguments, status=1):
        user.run("sync")
        before = everything()
        message = user.run(*arguments, status=status).err
        assert everything() == before
        assert message.startswith("error: ")
        assert message.count("\n") == 1
        return message

    return run
