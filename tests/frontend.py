"""A thin front end over jupyter_client."""

import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
from jupyter_client import KernelManager

ROOT = Path(__file__).parent.parent
TIMEOUT = 120  # only a failing test waits this long


@dataclass
class Cell:
    reply: dict
    messages: list  # on IOPub, without statuses and execute_input

    def contents(self, *kinds):
        return [m["content"] for m in self.messages if m["msg_type"] in kinds]

    @property
    def printed(self):
        return "".join(c["text"] for c in self.contents("stream"))

    @property
    def result(self):
        assert self.reply["status"] == "ok", self.reply
        (content,) = self.contents("execute_result")
        return content["data"]

    @property
    def text(self):
        return self.result["text/plain"]

    @property
    def error(self):
        assert self.reply["status"] == "error", self.messages
        return "\n".join(self.reply["traceback"])


class Kernel:
    def __init__(self, manager, client):
        self.manager, self.client = manager, client

    @property
    def process(self):
        return psutil.Process(self.manager.provisioner.pid)

    @property
    def worker(self):
        """The process that runs the cells."""
        (child,) = self.process.children()
        return child

    def run(self, code, **options):
        return self.collect(self.client.execute(code, **options))

    def published(self, request):
        while True:
            message = self.client.get_iopub_msg(timeout=TIMEOUT)
            if message["parent_header"].get("msg_id") != request:
                continue
            if message["content"].get("execution_state") == "idle":
                return
            if message["msg_type"] not in ("status", "execute_input"):
                yield message

    def reply(self, request):
        while True:
            message = self.client.get_shell_msg(timeout=TIMEOUT)
            if message["parent_header"]["msg_id"] == request:
                return message["content"]

    def collect(self, request):
        messages = list(self.published(request))
        return Cell(self.reply(request), messages)

    def begin(self, code):
        """Sends a cell and returns once it is running."""
        request = self.client.execute('fmt.Println("running")\n' + code)
        assert next(self.published(request))["content"]["text"] == "running\n"
        return request

    def is_idle(self):
        """Whether the cells' process stops using the CPU soon."""
        process = self.worker
        return eventually(lambda: process.cpu_percent(interval=0.3) < 10, seconds=5)


def eventually(condition, seconds=TIMEOUT):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


@contextmanager
def started(transport="tcp", interrupt_mode="message", wait=True, name="gpnb"):
    with tempfile.TemporaryDirectory() as directory:
        manager = KernelManager(kernel_name=name, transport=transport)
        if transport == "ipc":
            manager.ip = f"{directory}/kernel"
        manager.kernel_spec.interrupt_mode = interrupt_mode
        manager.start_kernel(cwd=directory)
        client = manager.client()
        try:
            client.start_channels()
            if wait:
                client.wait_for_ready(timeout=TIMEOUT)
            yield Kernel(manager, client)
        finally:
            client.stop_channels()
            if manager.has_kernel:
                manager.shutdown_kernel(now=True)
