import subprocess

from tests.support import listings
from tests.support.chat import Chat
from tests.support.servers import ROOT, Process, clean_environment
from tests.support.waiting import wait_until
from usher.launcher.network import free_port, why_not_ready


def test_the_procfile_runs_under_honcho(tmp_path):
    port, site_port, redis_port = free_port(), free_port(), free_port()
    variables = {
        "USHER_DATA_DIR": tmp_path,
        "USHER_SITE_PORT": site_port,
        "USHER_SITE_URL": f"http://127.0.0.1:{site_port}",
        "USHER_REDIS_URL": f"redis://127.0.0.1:{redis_port}/0",
        "USHER_LISTINGS": listings.write_listings(tmp_path / "listings.csv"),
        "USHER_CLOCK_OFFSET": listings.clock_offset(),
        "USHER_TIMEZONE": "UTC",
    }
    honcho = ["honcho", "-f", str(ROOT / "Procfile"), "-e", "/dev/null", "start", "-p", str(port)]
    subprocess.run([*honcho, "release"], env=clean_environment(**variables), check=True)
    with Process([*honcho, "web", "redis", "site", "worker"], **variables):
        wait_until(lambda: not why_not_ready(f"http://127.0.0.1:{port}"), 180)
        with Chat(f"http://127.0.0.1:{port}") as chat:
            assert listings.book(chat)["code"]
