"""The protocol's handlers. Each call is answered in a thread, so that a slow one holds up no other."""

from __future__ import annotations

import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import anyio
import msgspec
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext

from unstale import __version__
from unstale.base.errors import BadInput, Unfinished, UnstaleError
from unstale.base.once import once
from unstale.base.text import one_line, quoted
from unstale.serve.mcp.tools import PACKS, TOOLS, schema_of
from unstale.serve.mcp.workers import Ticket, Workers, failure

if TYPE_CHECKING:
    from unstale.serve.mcp.call import Call, Served

T = TypeVar("T")
_Context = ServerRequestContext[Any]

MAX_SECONDS = 600
_REPORT_SECONDS = 0.5
_THREADS = 16
_MARKDOWN = "text/markdown"
_INSTRUCTIONS = (
    "unstale knows what changed in npm and PyPI packages, from running their releases, and answers for the "
    "versions in this project's lockfile. get_corrections helps before writing code against a dependency, "
    "lookup_api settles whether an API exists, check_code reviews code, and explain_error traces a failure."
)


def build_server(folder: Path, offline: bool, workers: Workers) -> Server[Any]:
    handlers = _Handlers(folder, offline, workers)
    return Server(
        "unstale",
        version=__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=_list_tools,
        on_call_tool=handlers.call_tool,
        on_list_resources=handlers.list_resources,
        on_list_resource_templates=_list_templates,
        on_read_resource=handlers.read_resource,
    )


class _Handlers:
    def __init__(self, folder: Path, offline: bool, workers: Workers) -> None:
        def served() -> Served:
            from unstale.serve.mcp.call import Served

            return Served(folder, offline, workers)

        self._served = once(served)
        # The default limiter also lends the threads that read and write the wire.
        self._threads = once(lambda: anyio.CapacityLimiter(_THREADS))

    async def call_tool(self, context: _Context, asked: types.CallToolRequestParams) -> types.CallToolResult:
        if not (tool := next((tool for tool in TOOLS if tool.name == asked.name), None)):
            names = ", ".join(tool.name for tool in TOOLS)
            raise MCPError(
                types.INVALID_PARAMS, f"There is no tool {quoted(asked.name)}. The tools: {names}."
            )
        try:
            arguments = tool.parse(asked.arguments or {})
            answer, text = await self._answer(context, lambda call: tool.run(call, arguments))
        except UnstaleError as error:
            return types.CallToolResult(content=[types.TextContent(text=_said(error))], is_error=True)
        return types.CallToolResult(
            content=[types.TextContent(text=text)], structured_content=msgspec.to_builtins(answer)
        )

    async def list_resources(self, context: _Context, _: object) -> types.ListResourcesResult:
        from unstale.serve.mcp.packs import list_packs

        packs = await self._resource(context, lambda call: list(list_packs(call)))
        resources = [types.Resource(uri=address, name=name, mime_type=_MARKDOWN) for address, name in packs]
        return types.ListResourcesResult(resources=resources)

    async def read_resource(
        self, context: _Context, asked: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        from unstale.serve.mcp.packs import read_pack

        text = await self._resource(context, lambda call: read_pack(call, asked.uri))
        contents = types.TextResourceContents(uri=asked.uri, text=text, mime_type=_MARKDOWN)
        return types.ReadResourceResult(contents=[contents])

    async def _resource(self, context: _Context, work: Callable[[Call], T]) -> T:
        try:
            return await self._answer(context, work)
        except UnstaleError as error:
            code = types.INVALID_PARAMS if isinstance(error, BadInput) else types.INTERNAL_ERROR
            raise MCPError(code, _said(error)) from None

    async def _answer(self, context: _Context, work: Callable[[Call], T]) -> T:
        """However the wait ends, be it by a cancellation or the end of input, the worker is stopped."""
        ticket = Ticket()

        def answer() -> T | UnstaleError:
            from unstale.serve.mcp.call import Call

            try:
                return work(Call(self._served(), ticket))
            except Exception as error:
                return failure(error)

        outcome: T | UnstaleError = Unfinished(
            f"This passed the limit of {MAX_SECONDS} s. What was measured is cached: call again to go on."
        )
        try:
            async with anyio.create_task_group() as tasks:
                tasks.cancel_scope.deadline = anyio.current_time() + MAX_SECONDS
                tasks.start_soon(_report, context, ticket)
                outcome = await anyio.to_thread.run_sync(
                    answer, abandon_on_cancel=True, limiter=self._threads()
                )
                tasks.cancel_scope.cancel()
        finally:
            ticket.cancel()
        if isinstance(outcome, UnstaleError):
            raise outcome
        return outcome


async def _report(context: _Context, ticket: Ticket) -> None:
    """Progress is in seconds: it has to rise, and a bisection does not know its total."""
    started = time.monotonic()
    while True:
        await anyio.sleep(_REPORT_SECONDS)
        if ticket.step:
            await context.session.report_progress(round(time.monotonic() - started, 1), None, ticket.step)


async def _list_tools(_context: _Context, _: object) -> types.ListToolsResult:
    """A tool reaches the user's registries, and so an open world, but changes nothing except the cache."""
    hints = types.ToolAnnotations(read_only_hint=True, destructive_hint=False, idempotent_hint=True)
    tools = [
        types.Tool(
            name=tool.name,
            description=tool.about,
            input_schema=schema_of(tool.takes),
            output_schema=schema_of(tool.gives),
            annotations=hints,
        )
        for tool in TOOLS
    ]
    return types.ListToolsResult(tools=tools)


async def _list_templates(_context: _Context, _: object) -> types.ListResourceTemplatesResult:
    forms = {"pack": ("", "the project's version"), "pack-of-version": ("/{version}", "one release")}
    templates = [
        types.ResourceTemplate(
            name=name,
            uri_template=f"{PACKS}/{{ecosystem}}/{{package}}{ending}",
            description=f"All that is known to have changed in an npm or pypi package, for {version}.",
            mime_type=_MARKDOWN,
        )
        for name, (ending, version) in forms.items()
    ]
    return types.ListResourceTemplatesResult(resource_templates=templates)


def _said(error: UnstaleError) -> str:
    return one_line(str(error), 1000)
