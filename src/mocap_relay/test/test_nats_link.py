"""The connection to a real nats-server, on the event loop that a gateway uses."""

import asyncio
import gc
import signal

import pytest

from harness.needs import free_port, program
from mocap_relay.link.wire import Link

uvloop = pytest.importorskip("uvloop", reason="needs uvloop")


async def until(condition):
    while not condition():
        await asyncio.sleep(0.01)


def test_a_server_that_dies_with_messages_unsent_leaves_no_task_and_no_error(processes, caplog):
    port, heard = free_port(), []
    link = Link(f"127.0.0.1:{port}")

    async def serve():
        server = processes.start(program("nats-server"), "-a", "127.0.0.1", "-p", port)
        heard.clear()
        await until(lambda: link.publish("echo", b"hello") or heard)
        return server

    def subscriptions():
        return [task for task in asyncio.all_tasks() if "Subscription" in repr(task.get_coro())]

    async def outlive():
        async with link.running({"echo": lambda data, _: heard.append(data)}, ()):
            server = await serve()
            assert len(subscriptions()) == 1
            server.send_signal(signal.SIGSTOP)
            for _ in range(24):  # More than the kernel holds, so that some wait in the client
                link.publish("bulk", bytes(300_000))
                await asyncio.sleep(0.005)
            server.kill()
            server.wait()
            await until(lambda: link.trouble)
            await serve()
            assert len(subscriptions()) == 1

    uvloop.run(asyncio.wait_for(outlive(), 60))
    gc.collect()  # A task's error is logged when the task is freed
    assert [record.message for record in caplog.records if record.name == "asyncio"] == []
