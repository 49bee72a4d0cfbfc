import pytest

from agent.models import hosted
from agent.models.choose import choose_model
from agent.settings import Settings
from tests.fakes.streams import Caller


@pytest.fixture
async def connect(monkeypatch):
    """Makes a caller of the model that the environment, with these changes, selects."""
    monkeypatch.setattr(hosted, "RETRY_WAITS", (0.01, 0.01, 0.01))
    callers = []

    def make(model=None, **environment):
        for name, value in environment.items():
            monkeypatch.setenv(name, str(value))
        callers.append(Caller(model or choose_model(Settings())))
        return callers[-1]

    yield make
    for caller in callers:
        await caller.model.close()


@pytest.fixture
def caller(model, connect):
    return connect()
