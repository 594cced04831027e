"""The asset folder over real HTTP."""

import http.client

import pytest

from harness.gateway import LiveGateway


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    home = tmp_path_factory.mktemp("show")
    folder = home / "assets"
    (folder / "avatars").mkdir(parents=True)
    for name in ("hall é.glb", "avatars/fox.VRM", "avatars/notes.txt", ".hidden.glb", "../out.glb"):
        (folder / name).write_bytes(b"glTF " + name.encode())
    (folder / "avatars/link.glb").symlink_to(home / "out.glb")
    (folder / "up").symlink_to(home)
    (folder / "loop.glb").symlink_to(folder / "loop.glb")
    (folder / "disguise.glb").symlink_to(folder / "show.secret")
    with LiveGateway(assets=folder, secret_file=folder / "show.secret") as live:
        yield live


def get(gateway, path, **headers):
    """`http.client` sends a path as it is given, where others would tidy it."""
    connection = http.client.HTTPConnection("127.0.0.1", gateway.settings.port, timeout=30)
    connection.request(
        "GET", path, headers={"Authorization": f"Bearer {gateway.token()}"} | headers
    )
    answer = connection.getresponse()
    return answer.status, answer.headers, answer.read()


def test_an_asset_is_served_to_the_invited_and_cached(gateway):
    status, headers, body = get(gateway, path := "/assets/hall%20%C3%A9.glb")
    assert (status, body.decode()) == (200, "glTF hall é.glb")
    assert headers["Content-Type"] == "model/gltf-binary"
    assert "max-age" in headers["Cache-Control"]
    assert get(gateway, path, **{"If-None-Match": headers["ETag"]})[::2] == (304, b"")
    assert get(gateway, path, Authorization="")[0] == 401
    assert gateway.gateway.assets.avatars() == ["avatars/fox.VRM"]


@pytest.mark.parametrize(
    "name",
    [
        *("../out.glb", "%2e%2e/out.glb", "..%2fout.glb", "avatars/../../out.glb", "..%5cout.glb"),
        *("{home}/out.glb", "avatars/link.glb", "up/out.glb", "loop.glb", "disguise.glb"),
        *("show.secret", ".hidden.glb", "avatars/notes.txt", "avatars", "", "a%00.glb"),
        *("missing.glb", "x" * 300 + ".glb", "http://127.0.0.1:{port}/icon.svg"),
    ],
)
def test_nothing_else_is(gateway, name):
    path = name.format(home=gateway.settings.assets.parent, port=gateway.settings.port)
    status, _, body = get(gateway, f"/assets/{path}")
    assert (status, b"glTF" in body) == (404, False)
