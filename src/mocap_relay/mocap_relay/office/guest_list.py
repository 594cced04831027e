"""Inviting clients, changing their roles and removing them."""

from collections.abc import Callable
from pathlib import Path

from mocap_core.errors import MocapError, unknown
from mocap_core.names import unique
from mocap_relay import clock, tokens
from mocap_relay.office import rulings
from mocap_relay.office.directory import Directory
from mocap_relay.office.requests import Fields
from mocap_relay.office.rulings import REMOVED, Rulings
from mocap_relay.office.saved import Saved
from mocap_relay.settings import GatewaySettings
from mocap_relay.tokens import Grant, Role

USUAL_INVITATION_S = 12 * 3600.0
LONGEST_INVITATION_S = 366 * 86_400.0


class GuestList:
    """Each public method answers a service, and raises `MocapError` to refuse."""

    def __init__(
        self,
        world: str,
        settings: GatewaySettings,
        secret: bytes | None,
        directory: Directory,
        announce: Callable[[], None],
        file: Path | None,
    ) -> None:
        self._saved = Saved(file, "rulings")
        self.rulings: Rulings = self._saved.load(rulings.checked, {})
        self._world, self._settings, self._secret = world, settings, secret
        self._directory, self._announce = directory, announce

    async def invite(self, role: str, name: str, seconds: float) -> Fields:
        if not 0 <= seconds <= LONGEST_INVITATION_S:
            raise MocapError("seconds must be from 0, which means 12 hours, to a year")
        expires = clock.now() + (seconds or USUAL_INVITATION_S)
        grant = Grant(_role(role or Role.SPECTATOR.value), name.strip(), self._world, expires)
        token = tokens.sign(grant, self._secret or tokens.NO_SECRET)
        message = f"made a link for {grant.name or f'any {grant.role.value}'}"
        if self._secret is None:
            message += "; it works on this machine only, as the gateway has no secret_file"
        elif self._settings.link_is_local:
            message += "; it works on this machine only, as the gateway has no public_url"
        return {"message": message, "link": self._settings.invite_link(self._world, token)}

    async def set_role(self, id: str, role: str) -> Fields:
        member, new = self._directory.member(id), _role(role)
        name = member.name
        if new is not Role.SPECTATOR and member.role == Role.SPECTATOR:
            # Each gateway numbers its own guests, and a body goes by its client's name.
            others = self._directory.members.values()
            name = unique(name, {m.name for m in others if m.role != Role.SPECTATOR}, " ")
        changes = {member.client: (new.value, name)}
        if member.invitation:
            # Others may hold the same link: a demotion binds them, but a promotion is not theirs.
            lower = min(new, Role(member.invited_as), key=lambda each: each.rank)
            changes[member.invitation] = (lower.value, member.name)
        return await self._rule(changes, f"{name} now has the role {new.value}")

    async def remove(self, name: str) -> Fields:
        member = self._directory.member(name)
        self._directory.drop(member.id, "removed")
        if member.invitation:
            outcome = "their invitation is withdrawn"
        elif self._secret is None:
            outcome = "a gateway without tokens lets them in if they open the page again"
        else:
            outcome = "their link is a shared one, and lets them in if they open it again"
        done = f"removed {member.name}; {outcome}"
        return await self._rule({member.key: (REMOVED, member.name)}, done)

    async def _rule(self, changes: Rulings, message: str) -> Fields:
        self.rulings = rulings.amended(self.rulings, changes)
        self._announce()
        return {"message": await self._saved.save(self.rulings, message)}


def _role(name: str) -> Role:
    try:
        return Role(name)
    except ValueError:
        raise MocapError(unknown("role", name[:64], (role.value for role in Role))) from None
