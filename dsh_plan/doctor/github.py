"""The token and the rate limit, from two requests at most."""

from __future__ import annotations

from contextlib import closing

from dsh_plan.doctor.verdict import Verdict
from dsh_plan.errors import DshPlanError
from dsh_plan.github.api import Api
from dsh_plan.github.client import Client
from dsh_plan.github.hosts import api_url, find_token, how_to_log_in
from dsh_plan.model import Repo
from dsh_plan.text.wording import count, duration

# About what two syncs of a small repo take.
_FEW_REQUESTS = 15


def check_github(repo: Repo) -> list[Verdict]:
    try:
        client = Client(api_url(repo.host), repo.host, find_token(repo.host))
    except DshPlanError as error:
        return [Verdict.of("token", error)]
    with closing(client):
        token = _check_token(repo, client)
        return [token] if token.status == "error" and not client.allowance else [token, _check_limit(client)]


def _check_token(repo: Repo, client: Client) -> Verdict:
    api = Api(client, repo.slug)
    try:
        kind, viewer = "private" if api.repo().private else "public", api.viewer()
    except DshPlanError as error:
        if client.allowance and not client.allowance.left:
            return Verdict("token", "note", "Not checked, since no requests are left.")
        return Verdict.of("token", error)
    if not client.token:
        message = "There is none. The repo is public, but dsh-plan cannot tell which issues are assigned to others."
        return Verdict("token", "warning", message, how_to_log_in(repo.host))
    owner = f"belongs to {viewer}" if viewer else "names no user"
    return Verdict("token", "ok", f"The one from {client.token.source} {owner}, and can see the {kind} repo.")


def _check_limit(client: Client) -> Verdict:
    if not (allowance := client.allowance):
        return Verdict("rate limit", "note", "GitHub named none.")
    message = f"{count(allowance.left, 'request is', 'requests are')} left; more come in {duration(allowance.seconds)}."
    if allowance.left >= _FEW_REQUESTS:
        return Verdict("rate limit", "ok", message)
    remedy = "Until then, add --offline." + ("" if client.token else " A login raises the limit.")
    return Verdict("rate limit", "warning" if allowance.left else "error", message, remedy)
