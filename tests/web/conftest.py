import pytest
from starlette.testclient import TestClient

from craps_sql.web.app import create_app
from craps_sql.web.database import Database


@pytest.fixture
def site(tmp_path, _empty_database):
    """A client of the pages, over craps.db in the test's folder. It opens no socket."""
    (tmp_path / "craps.db").write_bytes(_empty_database)
    app = create_app(Database("craps.db"), 8711)
    with TestClient(app, base_url="http://127.0.0.1:8711") as client:
        yield client
