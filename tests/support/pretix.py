"""Real pretix from PyPI, in a virtual environment of its own, and one recorded booking on it."""

import json
import os
import subprocess
import sys
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.instance import usher
from tests.support.waiting import wait_until
from usher.launcher.network import free_port

PACKAGES = ("pretix==2026.8.0", "whitenoise>=6,<7")
VENV = Path(os.environ.get("PRETIX_VENV") or Path.home() / ".cache" / "usher" / "pretix")
ORDER = {"movie": "Local Hero", "types": {"Full price": 1, "Concession": 2}}
ORDER |= {"email": "desk@example.org", "phone": "020 7946 0018"}


class Pretix:
    def __init__(self, port):
        self.origin = f"http://127.0.0.1:{port}"
        self.url = f"{self.origin}/lantern/"

    def ask(self, path):
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(self.origin + path) as answer:
            return json.load(answer)

    def is_up(self):
        with suppress(OSError):
            return self.ask("/orders") is not None

    def recording(self):
        more = "aria/+ {}: Increase quantity".format
        before = (
            more("Full price"),
            more("Concession"),
            more("Concession"),
            "#btn-add-to-cart",
            "text/Proceed with checkout",
        )
        after = ("aria/Continue", "aria/Continue", "aria/Place binding order")
        typed = {"#id_email": ORDER["email"], "#id_phone_1": ORDER["phone"]}
        return [
            {"type": "navigate", "url": f"{self.url}local-hero/1/"},
            *({"type": "click", "selectors": [[each]]} for each in before),
            *({"type": "change", "selectors": [[each]], "value": value} for each, value in typed.items()),
            *({"type": "click", "selectors": [[each]]} for each in after),
        ]

    def teach(self, folder, steps=None):
        """Into the data folder that an `Instance(folder)` will use."""
        (folder / "recording.json").write_text(json.dumps({"steps": steps or self.recording()}))
        (folder / "order.json").write_text(json.dumps(ORDER))
        files = (folder / "recording.json", "--order", folder / "order.json")
        result = usher(
            "site", "teach", *files, "--site-url", self.url, "--data-dir", folder / "data", timeout=600
        )
        assert result.returncode == 0, result.stdout + result.stderr


@contextmanager
def running_pretix(folder):
    python = VENV / "bin" / "python"
    if not (VENV / "bin" / "django-admin").exists():
        subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *PACKAGES], check=True)
    folder.mkdir(parents=True, exist_ok=True)
    shop = Pretix(port := free_port())
    command = [python, Path(__file__).with_name("pretix_site.py"), str(port), folder]
    with (folder / "pretix.log").open("w") as log, subprocess.Popen(command, stdout=log, stderr=log) as child:
        try:
            wait_until(lambda: child.poll() is not None or shop.is_up(), 300)
            assert child.poll() is None, (folder / "pretix.log").read_text()
            yield shop
        finally:
            child.kill()
