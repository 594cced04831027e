"""What a show file's `gateway`, the relay's parameters and `mocap edge` can set."""

import ipaddress
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from mocap_core.errors import MocapError
from mocap_core.settings import setting

DEFAULT_WORLD = "mocap"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@dataclass(frozen=True, kw_only=True)
class GatewaySettings:
    host: str = setting("127.0.0.1", "Address to listen on; beyond loopback needs secret_file")
    port: int = setting(3000, "Port of the page and its WebSocket", low=1, high=65535)
    rate: float = setting(60.0, "Most frames a second sent of each performer", low=1, high=120)
    playout_delay: float = setting(
        0.0, "Seconds after capture at which remote performers are shown, in step", low=0, high=1
    )
    secret_file: Path | None = setting(None, "File whose secret signs tokens; see mocap token")
    metrics_secret_file: Path | None = setting(
        None, "File whose secret opens /metrics and nothing else; made if it is missing"
    )
    certificate: Path | None = setting(None, "PEM certificate chain; turns TLS on")
    private_key: Path | None = setting(None, "PEM key, unless the certificate's file holds it")
    public_url: str = setting("", "The page's address as the audience sees it, behind a proxy")
    origins: tuple[str, ...] = setting((), "Other sites whose pages may connect, as https://host")
    max_connections: int = setting(2000, "Connections beyond this are refused", low=1)
    assets: Path | None = setting(None, "The folder of stages, avatars and props' models to serve")
    nats: str = setting("", "URL of the NATS server that links the relay to edge gateways")
    nats_subject: str = setting("mocap", "First word of every NATS subject; one for each show")

    def __post_init__(self) -> None:
        if not is_loopback(self.host) and self.secret_file is None:
            raise MocapError(
                f"the gateway will not listen on {self.host} without tokens: "
                "set secret_file, then make invitations with mocap token"
            )
        for url in (*self.origins, *filter(None, [self.public_url])):
            if not re.fullmatch(
                r"https?://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?(/\S*)?", url.lower()
            ):
                raise MocapError(f"{url!r} is not an address such as https://stage.example.org")
        if self.public_url and self.secret_file is None:
            raise MocapError("a gateway with a public_url needs tokens: set secret_file")
        if not re.fullmatch(r"[\w-]+(\.[\w-]+)*", self.nats_subject):
            raise MocapError(
                f"nats_subject must be a word such as mocap, not {self.nats_subject!r}"
            )
        if self.private_key and not self.certificate:
            raise MocapError("private_key is set, but certificate is not")

    @property
    def local_host(self) -> str:
        """Where this machine reaches the gateway. It differs from `host` if that is a wildcard."""
        return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)

    @property
    def url(self) -> str:
        """The page's address."""
        if self.public_url:
            return self.public_url.rstrip("/")
        host = f"[{self.local_host}]" if ":" in self.local_host else self.local_host
        return f"{'https' if self.certificate else 'http'}://{host}:{self.port}"

    @property
    def link_is_local(self) -> bool:
        """Whether `url` is a loopback address, though the gateway listens more widely."""
        return not self.public_url and self.host != self.local_host

    def invite_link(self, world: str, token: str) -> str:
        # A browser never sends the fragment, so the token stays out of proxies' logs.
        return f"{self.url}/{'?' + urlencode({'world': world}) if world else ''}#token={token}"


@dataclass(frozen=True, kw_only=True)
class RelaySettings(GatewaySettings):
    worlds: tuple[str, ...] = setting((), "Namespaces to serve; by default the node's own")
    wait_for_cast: bool = setting(False, "Show nothing of a world until its stage sends the cast")
    state_folder: Path | None = setting(None, "Where changed roles and removals outlive a restart")
    venues: tuple[str, ...] = setting((), "Each a JSON object with a venue's keys, and its world")
