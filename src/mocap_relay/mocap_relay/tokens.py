"""Invitations: signed, expiring JSON Web Tokens that name a role."""

import codecs
import enum
import hashlib
import math
import os
import secrets
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import jwt

from mocap_core.errors import MocapError
from mocap_relay.protocol import MAX_NAME_LENGTH, Code, Refusal

FORMAT_VERSION = 1
LEAST_SECRET_BYTES = 32
NO_SECRET = b"a gateway without tokens keeps nobody out"
"""Signs the links that such a gateway makes, which can only lower their holder's role."""
_ALGORITHM = "HS256"


class Role(str, enum.Enum):
    SPECTATOR = "spectator"
    PERFORMER = "performer"
    OPERATOR = "operator"

    @property
    def rank(self) -> int:
        """Each may see and do all that those below it may."""
        return list(Role).index(self)


@dataclass(frozen=True)
class Grant:
    """What a connection may do."""

    role: Role
    name: str = ""
    world: str = ""
    """Empty for any world."""
    expires: float = math.inf
    """Seconds since 1970."""
    invitation: str = ""
    """The `fingerprint` of its token, if it has one."""

    def check(self, now: float) -> None:
        if now >= self.expires:
            raise Refusal(Code.BAD_TOKEN, "this invitation has expired")


def fingerprint(*texts: str) -> str:
    """Stands for something secret, where operators' rulings are stored and sent."""
    return hashlib.sha256(repr(texts).encode()).hexdigest()[:24]


def check_name(name: str) -> str:
    if len(name) > MAX_NAME_LENGTH:
        raise Refusal(Code.MALFORMED, f"a name may have at most {MAX_NAME_LENGTH} characters")
    # DDS strings end at a NUL, and half a surrogate pair cannot be encoded at all.
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise Refusal(Code.MALFORMED, "a name may not have control characters")
    return name


def sign(grant: Grant, secret: bytes) -> str:
    if grant.role is Role.PERFORMER and not grant.name:
        raise MocapError("a performer's token needs a name, which their body will carry")
    claims = {
        "v": FORMAT_VERSION,
        "role": grant.role.value,
        "name": check_name(grant.name),
        "world": grant.world,
        "exp": math.ceil(grant.expires),
        "jti": secrets.token_urlsafe(6),  # So that each invitation can be withdrawn alone
    }
    return jwt.encode(claims, secret, _ALGORITHM)


def verify(token: str, secret: bytes, now: float) -> Grant:
    if not token:
        raise Refusal(Code.BAD_TOKEN, "this show needs an invitation: open the link you were given")
    try:
        claims = jwt.decode(token, secret, [_ALGORITHM], options={"verify_exp": False})
        if claims["v"] != FORMAT_VERSION:
            raise Refusal(Code.BAD_TOKEN, "this invitation was made by another version of mocap")
        name, world = check_name(claims["name"]), claims["world"]
        # Of the signed part alone: a signature can be spelled in several ways.
        invitation = fingerprint(token.rpartition(".")[0])
        grant = Grant(Role(claims["role"]), name, world, float(claims["exp"]), invitation)
    except (jwt.InvalidTokenError, KeyError, TypeError, ValueError, RecursionError):
        raise Refusal(
            Code.BAD_TOKEN, "this invitation is damaged, or is for another show"
        ) from None
    grant.check(now)
    return grant


def read_secret(path: Path, *, create: bool = False) -> bytes:
    """With `create`, a missing file is made, readable by its owner alone."""
    try:
        if create and not path.exists():
            with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                print(secrets.token_urlsafe(LEAST_SECRET_BYTES), file=file)
        secret = path.read_bytes().removeprefix(codecs.BOM_UTF8).strip()
    except OSError as error:
        hint = "" if create else "; mocap token makes it"
        raise MocapError(f"cannot use the secret file {path}: {error.strerror}{hint}") from None
    if len(secret) < LEAST_SECRET_BYTES:
        raise MocapError(f"the secret in {path} is shorter than {LEAST_SECRET_BYTES} bytes")
    try:
        jwt.encode({}, secret, _ALGORITHM)
    except jwt.InvalidKeyError:
        raise MocapError(
            f"{path} holds a key or a certificate; name a new file, and mocap token makes it"
        ) from None
    return secret
