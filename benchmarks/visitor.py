"""A visitor without a browser, so that thirty of them leave the two cores to the server.

It speaks Streamlit's protocol as a tab does: it asks for a page, sends the values of its controls,
uploads files, and reruns each fragment as often as the server tells it to.
"""

import asyncio
import re
import urllib.request
import uuid
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

PATIENCE = 300  # seconds


class Visitor:
    """`text` is the prose that the latest run of the page has sent."""

    def __init__(self, server: str, socket: ClientConnection, page: str) -> None:
        self._server, self._socket, self._page = server, socket, page
        self._session = self._page_hash = self.text = ""
        self._widgets: dict[str, str] = {}  # the id of each, by its label
        self._states: dict[str, WidgetState] = {}
        self._timers: dict[str, asyncio.Task[None]] = {}
        self._news = asyncio.Condition()

    async def sees(self, pattern: str) -> str:
        """Wait for prose that matches, and return it."""
        return (await self._until(lambda: re.search(pattern, self.text)))[0]

    async def go(self, page: str) -> None:
        self._page, self._page_hash, self._states, self.text = page, "", {}, ""
        await self.rerun()

    async def set(self, label: str, **value: Any) -> None:
        """Give a control a value, under the name of a field of `WidgetState`."""
        widget = await self._until(lambda: self._widgets.get(label))
        self._states[widget], self.text = WidgetState(id=widget, **value), ""
        await self.rerun()
        if "trigger_value" in value:
            del self._states[widget]

    async def upload(self, label: str, name: str, content: bytes) -> None:
        await self._until(lambda: self._widgets.get(label))
        file, boundary = str(uuid.uuid4()), uuid.uuid4().hex
        head = (
            f'--{boundary}\r\nContent-Disposition: form-data; name="f"; filename="{name}"\r\n\r\n'
        )
        request = urllib.request.Request(
            f"{self._server}/_stcore/upload_file/{self._session}/{file}",
            head.encode() + content + f"\r\n--{boundary}--\r\n".encode(),
            {"Content-Type": f"multipart/form-data; boundary={boundary}"},
            method="PUT",
        )
        (await asyncio.to_thread(urllib.request.urlopen, request)).close()
        files = [{"name": name, "size": len(content), "file_id": file}]
        await self.set(label, file_uploader_state_value={"uploaded_file_info": files})

    async def rerun(self, fragment: str = "") -> None:
        state = {
            "page_name": self._page,
            "page_script_hash": self._page_hash,
            "widget_states": {"widgets": list(self._states.values())},
            "fragment_id": fragment,
            "is_auto_rerun": bool(fragment),
        }
        await self._socket.send(BackMsg(rerun_script=state).SerializeToString())

    async def listen(self) -> None:
        try:
            async for content in self._socket:
                self._take(ForwardMsg.FromString(content))
                async with self._news:
                    self._news.notify_all()
        finally:
            self._stop_timers(*self._timers)

    def _take(self, message: ForwardMsg) -> None:
        match message.WhichOneof("type"):
            case "new_session":
                self._session = message.new_session.initialize.session_id
                if not message.metadata.run.fragment_ids:
                    self._stop_timers(*self._timers)
                    self.text = ""
            case "navigation":
                self._page_hash = message.navigation.page_script_hash
            case "auto_rerun" if message.auto_rerun.fragment_id not in self._timers:
                fragment, seconds = message.auto_rerun.fragment_id, message.auto_rerun.interval
                self._timers[fragment] = asyncio.create_task(self._repeat(fragment, seconds))
            case "stop_auto_rerun":
                self._stop_timers(*message.stop_auto_rerun.fragment_ids)
            case "delta" if kind := message.delta.new_element.WhichOneof("type"):
                element = getattr(message.delta.new_element, kind)
                if kind in ("markdown", "alert", "heading"):
                    self.text += element.body.replace("\\", "") + "\n"
                elif hasattr(element, "id") and hasattr(element, "label"):
                    self._widgets[element.label] = element.id

    async def _repeat(self, fragment: str, seconds: float) -> None:
        while True:
            await asyncio.sleep(seconds)
            await self.rerun(fragment)

    def _stop_timers(self, *fragments: str) -> None:
        for fragment in set(fragments) & set(self._timers):
            self._timers.pop(fragment).cancel()

    async def _until(self, condition: Callable[[], Any]) -> Any:
        try:
            async with asyncio.timeout(PATIENCE), self._news:
                return await self._news.wait_for(condition)
        except TimeoutError:
            raise TimeoutError(f"The page still says:\n{self.text}") from None


@asynccontextmanager
async def visit(server: str, page: str) -> AsyncIterator[Visitor]:
    address = server.replace("http", "ws", 1) + "/_stcore/stream"
    options = {"max_size": None, "open_timeout": PATIENCE, "ping_interval": None, "proxy": None}
    async with connect(address, subprotocols=["streamlit"], **options) as socket:
        visitor = Visitor(server, socket, page)
        async with asyncio.TaskGroup() as tasks:
            listening = tasks.create_task(visitor.listen())
            await visitor.rerun()
            yield visitor
            listening.cancel()
