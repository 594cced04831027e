"""The scorer's desk, where an operator's commands reach a game."""

from mocap_core.errors import MocapError, unknown
from mocap_sports.game import Game, GameEvent, commands_of
from mocap_sports.match import Match
from mocap_sports.score import WAITING, Phase, Scoreboard, Tally

RESET = "reset"


class Desk:
    """A command's event has the stamp of the step that it followed, so it can be played again."""

    def __init__(self, game: Game, match: Match, board: Scoreboard) -> None:
        self._match, self._board = match, board
        self._methods = commands_of(game)
        self.commands = sorted({RESET, *self._methods})

    def do(self, command: str, performer: str = "") -> GameEvent:
        """For one player, or for everyone. A refusal is a `MocapError`."""
        self._check(command)
        players = [each for each in self._match.players if performer in ("", each.name)]
        # The score of someone who has left can still be cleared.
        absent = list(self._board.tallies) if command == RESET else []
        known = dict.fromkeys([*(each.name for each in self._match.players), *absent])
        if not known and (performer or command != RESET):
            raise MocapError("nobody is playing")
        if performer and performer not in known:
            raise MocapError(unknown("player", performer, known))
        words = [self._clear(performer)] if command == RESET else []
        if command == RESET and not players and not performer and self._board.phase.name:
            # The game hears a command only through a player, so this tells it to start again.
            self._board.phase = Phase(0, WAITING)
        refusals = []
        for player in players if command in self._methods else ():
            try:
                words.append(self._methods[command](player))
            except MocapError as error:
                refusals.append(str(error))
        message = "; ".join(dict.fromkeys(filter(None, words + refusals)))
        if not words:
            raise MocapError(message)
        details = {"command": command, "message": message}
        return GameEvent(self._match.stamp_ns, "command", performer, details)

    def plan(self, stamp_ns: int, command: str, performer: str = "") -> None:
        """Does it when the game's clock gets there."""
        self._check(command)
        self._match.at(stamp_ns, lambda: [self.do(command, performer)])

    def _check(self, command: str) -> None:
        if command not in self.commands:
            raise MocapError(unknown("command", command, self.commands))

    def _clear(self, performer: str) -> str:
        here = {player.name for player in self._match.players}
        for name in [each for each in self._board.tallies if performer in ("", each)]:
            self._board.tallies[name] = Tally()
            if name not in here:
                self._board.leave(name)
        return "the score is cleared"
