"""A running `usher up`, seen from outside."""

import json
import os
import signal
import subprocess
from pathlib import Path

from tests.support.servers import USHER, Process, clean_environment
from tests.support.waiting import wait_until
from usher.launcher.network import free_port, why_not_ready
from usher.launcher.record import Record


def usher(*arguments, timeout=180, **variables):
    """Run a command to its end."""
    command = [*USHER, *map(str, arguments)]
    return subprocess.run(
        command, env=clean_environment(**variables), capture_output=True, text=True, timeout=timeout
    )


class Instance(Process):
    """`with Instance(folder, "--workers", 2, USHER_CITY="Salem") as up:` waits until it is ready."""

    def __init__(self, folder, *flags, program=USHER, **variables):
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        self.data_dir, self.port = folder / "data", free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        command = [*program, "up", "--port", self.port, "--data-dir", self.data_dir, *flags]
        super().__init__(command, cwd=folder, log=folder / "up.log", **variables)

    def __enter__(self):
        try:
            self.wait_until_ready()
        except BaseException:
            self.stop()
            raise
        return self

    def wait_until_ready(self):
        def ready():
            assert self.popen.poll() is None, self.output
            return "Usher is ready" in self.output and not why_not_ready(self.url)

        try:
            wait_until(ready, 180)
        except TimeoutError:
            raise TimeoutError(f"not ready: {why_not_ready(self.url)}\n{self.output[-4000:]}") from None

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    @property
    def site_url(self):
        return Record.read(self.data_dir).site_url

    @property
    def redis_url(self):
        return Record.read(self.data_dir).redis_url

    def pids(self, role):
        members = Record.read(self.data_dir).members
        return [member.process.pid for member in members if member.role == role and member.process.find()]

    def signal(self, role, number=signal.SIGKILL):
        """Signal every process in that role, and return their ids."""
        pids = wait_until(lambda: self.pids(role), what=f"a {role}")
        for pid in pids:
            os.kill(pid, number)
        return pids

    def orders(self):
        result = usher("orders", "--data-dir", self.data_dir, "--json")
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)
