import subprocess

import psutil

from tests.support import listings
from tests.support.chat import Chat
from tests.support.servers import ROOT, Process, clean_environment
from tests.support.waiting import wait_until
from usher.launcher.network import free_port, why_not_ready


def test_the_procfile_runs_on_a_platforms_variables_and_drains_before_honcho_kills(tmp_path, postgres_url):
    port, site_port, redis_port = free_port(), free_port(), free_port()
    variables = {
        "DATABASE_URL": postgres_url.replace("postgresql+psycopg", "postgres"),
        "REDIS_URL": f"redis://127.0.0.1:{redis_port}/0",
        "USHER_DATA_DIR": tmp_path,
        "USHER_SITE_PORT": site_port,
        "USHER_SITE_URL": f"http://127.0.0.1:{site_port}",
        "USHER_LISTINGS": listings.write_listings(tmp_path / "listings.csv"),
        "USHER_CLOCK_OFFSET": listings.clock_offset(),
        "USHER_TIMEZONE": "UTC",
    }
    honcho = ["honcho", "-f", str(ROOT / "Procfile"), "-e", "/dev/null", "start", "-p", str(port)]
    subprocess.run([*honcho, "release"], env=clean_environment(**variables), check=True)
    url, log = f"http://127.0.0.1:{port}", tmp_path / "log"
    with Process([*honcho, "web", "redis", "site", "worker"], log=log, **variables) as running:
        wait_until(lambda: not why_not_ready(url), 180)
        bound = {each.laddr for each in psutil.net_connections() if each.status == psutil.CONN_LISTEN}
        assert {("0.0.0.0", port), ("0.0.0.0", site_port), ("127.0.0.1", redis_port)} <= bound
        with Chat(url) as chat:
            assert listings.book(chat)["code"]
            chat.send(listings.WISH.replace("Jaws", "Casablanca"))  # its browser is about to go
            running.stop()
    assert "web.1 stopped (rc=0)" in log.read_text()
    assert not list(tmp_path.glob("*.db"))
