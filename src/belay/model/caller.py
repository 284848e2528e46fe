"""Who asks for an operation."""

from pathlib import PurePath
from typing import Literal, NamedTuple

from belay.model.loop import Loop
from belay.model.states import Role


class Caller(NamedTuple):
    actor: Literal["user", "agent"]
    session_id: str | None
    cwd: str
    project_dir: str = ""  # where the session was started, wherever the agent has gone since
    may_prompt: bool = True  # False if the host is known never to wait for an answer

    @property
    def folders(self) -> list[str]:
        """The folders through which a global loop can cover this caller."""
        return [folder for folder in (self.cwd, self.project_dir) if folder]

    def role_for(self, loop: Loop) -> Role:
        if self.actor == "user":
            return "user"
        if loop.session_id:
            is_own = self.session_id in (None, loop.session_id)
        else:
            is_own = not loop.cwd or any(PurePath(folder).is_relative_to(loop.cwd) for folder in self.folders)
        return "agent" if is_own else "stranger"

    def attends(self, loop: Loop) -> bool:
        """True if someone is there to answer for *loop*."""
        return self.may_prompt and not loop.options.unattended
