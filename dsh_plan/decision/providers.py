"""Which model the settings name, and whether the user lets it see a repo's issues."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from dsh_plan.errors import DshPlanError
from dsh_plan.github.hosts import default_host
from dsh_plan.gitrepo.urls import parse_repo
from dsh_plan.model import Repo

# By provider: the URL, the variable that holds the key, and the default model.
_PROVIDERS = {
    "liquid": ("https://api.liquid.ai/decisions/v1/systemone", "LIQUID_API_KEY", "d1.2"),
    "openrouter": ("https://openrouter.ai/api/v1/systemone", "OPENROUTER_API_KEY", "~liquid/d1-latest"),
    "typesafe": ("https://api.typesafe.ai/v1/systemone", "TYPESAFE_API_KEY", "jev-latest"),
    "custom": ("", "DECISION_API_KEY", "default"),
}


class DecisionError(DshPlanError):
    """The model gave no answer. `reason` is `not_allowed`, `no_api_key`, `http_<status>`, `timeout` or `bad_json`."""

    def __init__(self, reason: str, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.reason = reason


@dataclass(frozen=True, slots=True)
class Endpoint:
    provider: str
    url: str
    key_variable: str
    model: str

    @property
    def host(self) -> str:
        """Empty unless the URL is usable. Only this part is ever shown: the others may hold a secret."""
        try:
            parts = urlsplit(self.url)
            usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            return ""
        return parts.netloc.rpartition("@")[2] if usable else ""

    def key(self) -> str | None:
        key = os.environ.get(self.key_variable, "").strip()
        if not key and self.provider != "custom":
            raise DecisionError(
                "no_api_key", f"{self.key_variable} is not set.", f"Put your {self.provider} key in it."
            )
        if not (key.isascii() and key.isprintable()):
            raise DecisionError("no_api_key", f"{self.key_variable} holds characters that no key has.", "Set it again.")
        return key or None


def endpoint_of(settings: Mapping[str, Any]) -> Endpoint | None:
    """`decision.url` counts for `custom` alone, so that a provider's key goes to nobody else."""
    values = settings.get("decision", {})
    if (provider := values.get("provider")) not in _PROVIDERS:
        return None
    url, variable, model = _PROVIDERS[provider]
    return Endpoint(provider, url or values.get("url", "").strip(), variable, values.get("model", "").strip() or model)


def is_allowed(settings: Mapping[str, Any], repo: Repo) -> bool:
    """A name in the list is read as -R reads it, so it stands for a repo on one host."""
    consent = settings.get("allowExternalJudgment")
    if isinstance(consent, list):
        return any(parse_repo(name, default_host()) == repo for name in consent)
    return consent is True


def consent_name(repo: Repo) -> str:
    """What `allowExternalJudgment` has to list for this repo."""
    return repo.slug if repo.host == default_host() else f"{repo.host}/{repo.slug}"
