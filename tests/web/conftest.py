import pytest

from tests.fakes.web import Web


@pytest.fixture
def web(monkeypatch):
    with Web() as server:
        server.use(monkeypatch.setenv)
        yield server
