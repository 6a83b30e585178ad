import json
import os
from pathlib import Path

import pytest

from tests.support.model import Model

KEY = "secret-key-of-the-tests"


@pytest.fixture
def model(user, monkeypatch):
    """A model that the user has switched on, and its `key`. Set `scores` to what it should answer."""
    monkeypatch.setenv("DECISION_API_KEY", KEY)
    with Model() as model:
        model.key, model.scores = KEY, {}
        model.answer = lambda question, state: model.scores.get(question)
        folder = Path(os.environ["DSH_PLAN_HOME"])
        folder.mkdir(exist_ok=True)
        (folder / "config.yaml").write_text(json.dumps(model.settings))
        yield model
