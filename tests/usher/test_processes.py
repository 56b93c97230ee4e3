import socket
import subprocess
import sys

import psutil
import pytest

from tests.support.waiting import wait_until
from usher.launcher.processes import Identity, kill_all

HALF_DEAD = """
import ctypes, socket, threading, time
server = socket.create_server(("127.0.0.1", 0))
threading.Thread(target=time.sleep, args=(60,)).start()
print(server.getsockname()[1], flush=True)
ctypes.CDLL(None).pthread_exit(0)
"""


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux shows such a process as a zombie")
def test_a_process_is_not_gone_while_one_of_its_threads_holds_a_port():
    with subprocess.Popen(
        [sys.executable, "-c", HALF_DEAD], stdout=subprocess.PIPE, start_new_session=True
    ) as child:
        port, process = int(child.stdout.readline()), psutil.Process(child.pid)
        identity = Identity.of(process)
        wait_until(lambda: process.status() == psutil.STATUS_ZOMBIE)
        assert identity.find()

        kill_all([identity])
        assert not identity.find()
        socket.create_server(("127.0.0.1", port)).close()
