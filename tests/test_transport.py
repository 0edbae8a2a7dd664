"""The wire, against libzmq."""

import os
import socket
import subprocess
import sys

import psutil
import pytest
import zmq
from frontend import TIMEOUT, Kernel, eventually, started
from jupyter_client import BlockingKernelClient
from jupyter_client.session import Session


def second_client(kernel):
    client = BlockingKernelClient()
    client.load_connection_info(kernel.manager.get_connection_info())
    client.start_channels()
    client.wait_for_ready(timeout=TIMEOUT)
    return Kernel(kernel.manager, client)


@pytest.mark.parametrize("transport", ["tcp", "ipc"])
@pytest.mark.parametrize("now", [False, True], ids=["asked", "killed"])
def test_restart_forgets(transport, now):
    with started(transport) as kernel:
        assert kernel.run("a := 6 * 7; a").text == "42"
        kernel.manager.restart_kernel(now=now)
        kernel.client.wait_for_ready(timeout=TIMEOUT)
        cell = kernel.run("a")
        assert "undefined: a" in cell.error
        assert cell.reply["execution_count"] == 1


def test_shutdown_while_busy_ends_cleanly(kernel):
    kernel.begin("for {}")
    process = kernel.manager.provisioner.process
    request = kernel.client.shutdown()
    assert kernel.client.get_control_msg(timeout=TIMEOUT)["content"]["status"] == "ok"
    assert [m["msg_type"] for m in kernel.published(request)] == ["shutdown_reply"]
    assert process.wait(TIMEOUT) == 0


def test_kernel_ends_with_its_launcher():
    launcher = (
        "import os, jupyter_client.manager as m\n"
        "manager, _ = m.start_new_kernel(kernel_name='gpnb')\n"
        "print(manager.provisioner.pid, flush=True)\n"
        "os._exit(0)"
    )
    with subprocess.Popen([sys.executable, "-c", launcher], stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())

    def ended():
        try:
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert eventually(ended, seconds=30)


def test_a_client_that_does_not_wait_loses_no_output():
    for _ in range(5):
        with started(wait=False) as kernel:
            assert kernel.run('fmt.Print("first")').printed == "first"


def test_heartbeat_and_control_answer_while_busy(kernel):
    kernel.begin("for {}")
    with kernel.manager.connect_hb() as heart:
        heart.send(b"ping")
        assert heart.poll(TIMEOUT * 1000) and heart.recv() == b"ping"
    kernel.client.control_channel.send(kernel.client.session.msg("kernel_info_request", {}))
    assert kernel.client.get_control_msg(timeout=TIMEOUT)["content"]["implementation"] == "gpnb"


def test_clients_come_and_go(kernel):
    for n in range(3):
        other = second_client(kernel)
        request = other.client.execute(f"shared := {n}; fmt.Print(shared)")
        assert other.collect(request).printed == str(n)
        assert [m["content"]["text"] for m in kernel.published(request)] == [str(n)]
        other.client.stop_channels()


def test_a_stalled_subscriber_blocks_nobody(kernel):
    with zmq.Context.instance().socket(zmq.SUB) as stalled:
        stalled.rcvhwm, stalled.linger = 1, 0
        stalled.subscribe(b"")
        stalled.connect(f"tcp://{kernel.manager.ip}:{kernel.manager.iopub_port}")
        assert stalled.poll(TIMEOUT * 1000)
        for _ in range(30):
            assert len(kernel.run('fmt.Print(strings.Repeat("x", 2e6))').printed) == 2e6


def test_broken_connections_harm_no_others(kernel):
    greeting = b"\xff" + bytes(8) + b"\x7f\x03\x00" + b"NULL".ljust(52, b"\0")
    info = kernel.manager.get_connection_info()
    held = []
    for port in [value for key, value in info.items() if key.endswith("_port")]:
        for sent in [greeting[:5], os.urandom(200), greeting + b"\x06\x7f" + b"\xff" * 7]:
            held.append(socket.create_connection((info["ip"], port)))
            held[-1].sendall(sent)
    other = second_client(kernel)
    assert other.run("1 + 1").text == "2"
    other.client.stop_channels()
    for connection in held:
        connection.close()


def test_forged_and_replayed_messages_do_not_run(kernel):
    kernel.run("runs := 0")
    session, shell = kernel.client.session, kernel.client.shell_channel.socket
    frames = session.serialize(session.msg("execute_request", {"code": "runs++"}))
    shell.send_multipart(frames)
    shell.send_multipart(frames)
    Session(key=b"wrong").send(shell, "execute_request", {"code": "runs += 10"})
    assert kernel.run("runs").text == "1"


def test_large_messages(kernel):
    assert kernel.run("// " + "x" * 50_000_000 + "\n1").text == "1"
    assert kernel.run('fmt.Print(strings.Repeat("ν€", 1e7))').printed == "ν€" * 10_000_000


def test_many_lines_make_few_messages(kernel):
    cell = kernel.run("for i := range 100000 { fmt.Println(i) }")
    assert cell.printed.split() == [str(i) for i in range(100_000)]
    assert len(cell.messages) < 2000
