"""The Compose file's own commands, settings, health checks and proxy, as plain processes on PostgreSQL."""

import json
import re
import subprocess
from contextlib import ExitStack, closing
from functools import partial

import pytest
import requests
import yaml

from service.console.accounts import Accounts
from service.settings import Settings
from service.store import open_store
from tests.support import listings
from tests.support.chat import Chat
from tests.support.instance import usher
from tests.support.servers import ROOT, Process, RedisServer, require
from tests.support.tls import self_signed
from tests.support.waiting import wait_until
from usher.launcher.network import free_port

SERVICES = yaml.safe_load((ROOT / "docker/compose.yaml").read_text())["services"]
NGINX_MAIN = """daemon off; pid {folder}/nginx.pid; events {{}}
http {{ {temporary} include {folder}/usher.conf; }}"""


class Deployment:
    def __init__(self, folder, database_url, stack):
        self.folder, self.database_url, self.stack, self.processes = folder, database_url, stack, {}
        self.redis = stack.enter_context(RedisServer())
        self.ports = {
            name: free_port() for name in ("service-1", "service-2", "site", "8080", "8442", "8443")
        }
        self.url, self.site_url = (f"https://127.0.0.1:{self.ports[port]}" for port in ("8442", "8443"))
        self.certificate = str(folder / "fullchain.pem")

    def localised(self, text, name):
        """With this machine's addresses in place of the containers'."""
        for pattern, local in {
            r"postgresql\+psycopg://.*": self.database_url,
            r"redis://.*": self.redis.url,
            r"https://\$\{DOMAIN:\?\}:8443": self.site_url,
            r"https://\$\{DOMAIN:\?\}": self.url,
            r"\$\{USHER_TIMEZONE:\?\}": "UTC",
            r"\$\{USHER_STAFF_PASSWORD:\?\}": "for-the-test",
            r"(?<![\w/])/data/": f"{self.folder / name}/",
            r"/etc/nginx/tls": str(self.folder),
            **{
                rf"\b{host}:800[01]\b": f"127.0.0.1:{self.ports[host]}"
                for host in ("service-1", "service-2", "site")
            },
            **{
                rf"listen {port}\b": f"listen 127.0.0.1:{self.ports[port]}"
                for port in ("8080", "8442", "8443")
            },
            r"(^|(?<=:))(800[01]|8080)\b": str(self.ports.get(name, self.ports["8080"])),
        }.items():
            text = re.sub(pattern, local, text)
        return text

    def variables(self, name):
        given = SERVICES[name.partition(".")[0]]["environment"]
        (self.folder / name).mkdir(exist_ok=True)
        own = {
            "USHER_DATA_DIR": self.folder / name,
            "USHER_TIMEZONE": "UTC",
            "USHER_CLOCK_OFFSET": listings.clock_offset(),
        }
        return own | {variable: self.localised(value, name) for variable, value in given.items() if value}

    def start(self, name):
        command = SERVICES[name.partition(".")[0]]["command"]
        self.processes[name] = self.stack.enter_context(
            Process(command, cwd=self.folder, **self.variables(name))
        )

    def start_proxy(self):
        self_signed(self.folder, "IP:127.0.0.1")
        (self.folder / "usher.conf").write_text(
            self.localised((ROOT / "docker/nginx.conf").read_text(), "proxy")
        )
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        temporary = (
            "".join(f"{kind}_temp_path {self.folder}/{kind}; " for kind in kinds)
            + "access_log off; proxy_max_temp_file_size 0;"
        )
        (self.folder / "nginx.conf").write_text(NGINX_MAIN.format(folder=self.folder, temporary=temporary))
        command = [require("nginx", "/usr/sbin"), "-e", "stderr", "-c", self.folder / "nginx.conf"]
        self.processes["proxy"] = self.stack.enter_context(Process(command))

    def wait_until_healthy(self):
        for name, process in self.processes.items():
            kind, *words = (
                self.localised(word, name) for word in SERVICES[name.partition(".")[0]]["healthcheck"]["test"]
            )
            command = ["sh", "-c", *words] if kind == "CMD-SHELL" else words

            def healthy(command=command, process=process):
                assert process.popen.poll() is None
                return subprocess.run(command, capture_output=True).returncode == 0

            wait_until(healthy, 180, name, pause=0.3)

    def chat(self, token=None):
        return Chat(self.url, token, sslopt={"ca_certs": self.certificate}, origin=self.url)

    def get(self, url, **headers):
        return requests.get(url, headers=headers, verify=self.certificate, timeout=60, allow_redirects=False)

    def orders(self):
        return json.loads(usher("orders", "--json", **self.variables("site")).stdout)


@pytest.fixture(scope="module")
def deployment(postgres, tmp_path_factory):
    require("nginx", "/usr/sbin")
    folder = tmp_path_factory.mktemp("topology")
    with ExitStack() as stack:
        running = Deployment(folder, postgres.new_database(), stack)
        path = listings.write_listings(folder / "listings.csv")
        running.release = usher(
            *SERVICES["migrate"]["command"][1:], "--listings", path, **running.variables("migrate")
        )
        assert running.release.returncode == 0, running.release.stderr
        for name in ("site", "worker.1", "worker.2", "service-1", "service-2"):
            running.start(name)
        running.start_proxy()
        running.wait_until_healthy()
        yield running


def test_the_proxy_serves_https_only(deployment):
    assert (
        deployment.get(f"http://127.0.0.1:{deployment.ports['8080']}/")
        .headers["Location"]
        .startswith("https://")
    )
    assert "max-age" in deployment.get(deployment.url).headers["Strict-Transport-Security"]
    assert "Casablanca" in deployment.get(deployment.site_url).text
    assert deployment.get(f"{deployment.url}/metrics").status_code == 401


def test_the_set_up_link_of_the_release_step_opens_with_a_secure_cookie(deployment):
    response = deployment.get(re.search(r"https://\S+", deployment.release.stdout)[0])
    assert response.status_code == 200
    assert all(cookie.secure for cookie in response.cookies)


def test_the_proxy_lets_a_large_import_through(deployment):
    variables = deployment.variables("service-1")
    with closing(open_store(Settings(database_url=variables["USHER_DATABASE_URL"]))) as store:
        accounts = Accounts(store.database)
        token = accounts.sign_in(accounts.add("ada", "a long password"), "a long password", "")
        cookies = {f"usher_console_{store.secret('cookie name')[:8]}": token}
        form = {"csrf": accounts.session(token).csrf}
    response = requests.post(
        f"{deployment.url}/console/data/import",
        form,
        files={"file": b" " * 3 * 2**20},
        cookies=cookies,
        verify=deployment.certificate,
        timeout=60,
    )
    assert "holds no conversations" in response.text


def test_a_booking_outlives_an_instance_a_worker_and_then_the_database(deployment, postgres):
    with deployment.chat() as chat:
        summary = chat.say(listings.WISH)
        assert summary.act("confirm")["order"] == listings.ORDER
        frame = next(event["frame"] for event in summary.events if event["type"] == "page")
        for instance in ("service-1", "service-2"):
            address = f"http://127.0.0.1:{deployment.ports[instance]}{frame}"
            picture = wait_until(
                partial(deployment.get, address, Authorization=f"Bearer {chat.token}"), pause=1
            )
            assert picture.headers["Content-Type"] == "image/jpeg"

        deployment.processes["worker.1"].kill()
        assert deployment.processes["service-1"].stop() == 0
        booked = chat.say("Confirm").act("booked")
        assert deployment.orders() == [booked["order"]]
        assert booked["url"].startswith(deployment.site_url)

    restored = postgres.new_database()
    source, target = (url.replace("+psycopg", "") for url in (deployment.database_url, restored))
    dump = subprocess.check_output([postgres.programs / "pg_dump", "--format=custom", source])
    subprocess.run(
        [postgres.programs / "pg_restore", "--no-owner", "--dbname", target], input=dump, check=True
    )
    for name in ("service-2", "site"):
        deployment.processes.pop(name).kill()
    del deployment.processes["worker.1"]
    deployment.database_url = restored
    for name in ("site", "service-1"):
        deployment.start(name)
    deployment.wait_until_healthy()

    assert booked["order"]["code"] in deployment.get(booked["url"]).text
    with deployment.chat(chat.token) as resumed:
        resumed.wait_for(seq=chat.events[-1]["seq"])
        assert resumed.events == chat.events
        assert resumed.say("thanks").text
