import pytest
from support import cryptoki, tokens


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Where the module will look for its token."""
    monkeypatch.delenv("KYANITE_DEVICE", raising=False)
    monkeypatch.setenv("KYANITE_PKCS11_LOG", str(tmp_path / "log"))
    for name, value in tokens.environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    return tmp_path / "token"


@pytest.fixture
def user(folder):
    """A session of the user on a new token."""
    with cryptoki.initialized():
        yield cryptoki.set_up_token()
