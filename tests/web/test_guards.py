import re
import socket
from urllib.request import ProxyHandler, build_opener

import pytest
from helpers import start

from craps_sql import limits

STYLE = "/static/site.css"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Host": "localhost:8711", "Origin": "http://localhost:8711"}, 200),
        ({"Sec-Fetch-Site": "same-origin"}, 200),
        ({"Host": "rebound.example:8711"}, 400),
        ({"Host": "127.0.0.1:8712"}, 400),
        ({"Host": "localhost.example:8711"}, 400),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:8712"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Content-Length": str(limits.UPLOAD_BYTES + 1)}, 413),
        ({"Transfer-Encoding": "chunked"}, 411),
    ],
)
def test_only_the_page_itself_is_answered(site, headers, status):
    answer = site.get(STYLE, headers=headers)
    assert answer.status_code == status
    assert "frame-ancestors 'none'" in answer.headers["Content-Security-Policy"]
    if status != 200:
        assert site.post("/", headers=headers).status_code == status


def test_an_unknown_address_says_where_to_go(site):
    for address in "/nowhere", "/static/%2e%2e/app.py":
        answer = site.get(address)
        assert answer.status_code == 404
        assert 'href="/history"' in answer.text


def test_serve_listens_on_loopback_until_it_is_stopped():
    server = start("serve", "--no-browser", "--port", "0")
    try:
        (address,) = re.findall(r"http://127\.0\.0\.1:\d+", server.stdout.readline())
        assert build_opener(ProxyHandler({})).open(address + STYLE).status == 200
    finally:
        server.terminate()
        assert server.communicate()[1] == ""


def test_a_port_in_use_is_refused(command, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        said = command("serve", "--no-browser", "--port", taken.getsockname()[1])
    assert "cannot listen on port" in said.refusal()
    assert not (tmp_path / "craps.db").exists()
