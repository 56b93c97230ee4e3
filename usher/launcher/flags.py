"""Flags that `usher up` and `usher run` share."""

import logging
from typing import Any
from urllib.parse import urlsplit

import click

from service.logs import JsonFormatter
from usher.launcher.network import LOOPBACK
from usher.options import option
from worker.addresses import origin_of

PORT = click.IntRange(1, 65535)


class WebAddress(click.ParamType[str]):
    name = "url"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if not origin_of(value) or any(character.isspace() for character in value):
            self.fail(f"{value!r} is not an address such as https://cinema.example.", param, ctx)
        return str(value)


class WebAddresses(WebAddress):
    name = "url,url"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return ",".join(
            WebAddress.convert(self, each, param, ctx) for each in value.replace(",", " ").split()
        )


site_origins_option = option(
    "--site-origins",
    type=WebAddresses(),
    help="Other origins that are part of the site. They may be private.",
)
site_rate_option = option(
    "--site-rate",
    type=click.FloatRange(min=0.1),
    help="Requests a second to the site, for all workers. By default the site's own allowance, or 10.",
)


class RedisAddress(click.ParamType[str]):
    name = "url"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        try:
            parts = urlsplit(value)
            usable = parts.scheme in ("redis", "rediss") and parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:  # it may hold a password, so it is not repeated
            self.fail("expected an address such as redis://127.0.0.1:6379/0.", param, ctx)
        return str(value)


host_option = option("--host", default=LOOPBACK, help="The address to listen on.")
port_option = option("--port", type=PORT, default=8000, help="The chat's port.")


def log_as_json() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.INFO, handlers=[handler])
