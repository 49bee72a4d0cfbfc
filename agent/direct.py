"""Running a tool for a person, with no model: forms, panels and the `tool` command."""

from collections.abc import Iterable

from agent import dispatch
from agent.events import Call, ToolFinished, only
from agent.files import File
from agent.ids import new_id
from agent.runtime import Runtime
from agent.tool import Result, Tool
from agent.turn import Turn
from agent.visitor import Visitor


def tools_of(runtime: Runtime, visitor: Visitor) -> dict[str, Tool]:
    tools = runtime.toolbox.tools
    return {name: tool for name, tool in tools.items() if visitor.is_owner or not tool.owner_only}


class Bench:
    """Calls made here share source numbers and memory, as those of one conversation do."""

    def __init__(
        self,
        runtime: Runtime,
        visitor: Visitor,
        files: Iterable[File] = (),
        reads_paths: bool = False,
    ) -> None:
        self.turn = Turn(runtime, visitor, tools_of(runtime, visitor), reads_paths=reads_paths)
        self.turn.files = {file.name: file for file in files}

    async def call(self, name: str, arguments: str) -> Result:
        self.turn.log.clear()
        try:
            return await dispatch.run(self.turn, Call(id=new_id(9), name=name, arguments=arguments))
        finally:
            await self.turn.scoped.close()

    @property
    def last_step(self) -> ToolFinished:
        return only(ToolFinished, self.turn.log)[-1]
