"""`usher status`."""

import json
from pathlib import Path

import click

from usher.launcher.record import Record, make_data_dir
from usher.options import data_dir_option, json_option


@click.command()
@data_dir_option
@json_option
def status(data_dir: Path, as_json: bool) -> None:
    """Show the live processes of `usher up`."""
    record = Record.read(make_data_dir(data_dir))
    live = [member for member in record.members if member.process.find()]
    if as_json:
        processes = [{"role": member.role, "pid": member.process.pid} for member in live]
        url, site_url = (record.url, record.site_url or None) if record.members else (None, None)
        click.echo(json.dumps({"url": url, "site_url": site_url, "processes": processes}))
    elif live:
        click.echo(f"chat     {record.url}\nsite     {record.site_url or 'none'}\n")
        for member in live:
            click.echo(f"{member.role:8} {member.process.pid}")
    else:
        click.echo(f"Nothing is running from {data_dir}.")
