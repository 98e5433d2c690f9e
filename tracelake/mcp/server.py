"""The server, on the official SDK."""

import inspect
import os
from collections.abc import Awaitable, Callable
from functools import partial, wraps
from typing import Any

import anyio
from anyio import to_process
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, InputRequiredResult, TextContent, ToolAnnotations

from tracelake import __version__
from tracelake.dumps.caches import hold_cache, new_cache_path, sweep_caches
from tracelake.lake.lake import Lake
from tracelake.mcp.answers import error_text
from tracelake.mcp.tools import INSTRUCTIONS, NAMES, Tools
from tracelake.mcp.worker import WORKERS, Bounds, answer

_ONLY_READS = ToolAnnotations(read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False)


class _Server(MCPServer[Any]):
    """The SDK drops unknown arguments, so `whatif` with `rank` for `ranks` would answer for all ranks."""

    def __init__(self, bounds: Bounds) -> None:
        super().__init__("tracelake", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")
        self._bounds = bounds

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Any = None
    ) -> CallToolResult | InputRequiredResult:
        taken = {tool.name: tool.input_schema["properties"] for tool in await self.list_tools()}.get(name, arguments)
        if unknown := [argument for argument in arguments if argument not in taken]:
            cause = f"{name} has no argument {unknown[0]}. It takes {', '.join(taken) or 'none'}."
        else:
            try:
                return await super().call_tool(name, arguments, context)
            except ToolError as error:
                cause = str(error.__cause__ or error)
        return _result(error_text(cause, self._bounds.characters), is_error=True)


def serve(lake: Lake, bounds: Bounds, language: str = "en") -> None:
    """On the standard streams, until the input ends."""
    sweep_caches()
    # Workers start with `python -m`, which would search the current folder first, and perhaps a dump's.
    os.environ["PYTHONSAFEPATH"] = "1"
    server = _Server(bounds)
    tools, limiter = Tools(lake.store.root, language), anyio.CapacityLimiter(WORKERS)
    for tool in (getattr(tools, name) for name in NAMES):
        bounded = _bounded(tool, tools.location, bounds, limiter)
        server.add_tool(bounded, description=inspect.getdoc(tool), annotations=_ONLY_READS, structured_output=False)
    server.run("stdio")


def _bounded(
    tool: Callable[..., Any], location: str, bounds: Bounds, limiter: anyio.CapacityLimiter
) -> Callable[..., Awaitable[CallToolResult]]:
    @wraps(tool)
    async def call(**arguments: Any) -> CallToolResult:
        release = hold_cache(scratch := new_cache_path())
        work = partial(answer, partial(tool, **arguments), location, bounds, str(scratch))
        try:
            with anyio.fail_after(bounds.seconds):
                text, is_error = await to_process.run_sync(work, cancellable=True, limiter=limiter)
        except TimeoutError:
            cause = f"The call was cut off at its time limit of {bounds.seconds:g} s. Ask for less, such as one run."
            text, is_error = error_text(cause, bounds.characters), True
        except anyio.BrokenWorkerProcess:
            cause = "The call ended its process, perhaps for lack of memory. Ask for less."
            text, is_error = error_text(cause, bounds.characters), True
        finally:
            release()
        return _result(text, is_error=is_error)

    return call


def _result(text: str, *, is_error: bool) -> CallToolResult:
    return CallToolResult(content=[TextContent(type="text", text=text)], is_error=is_error)
