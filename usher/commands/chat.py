"""`usher chat`: talk to a running Usher from the terminal."""

import sys

import click

from policy.assistant import Json
from service.client import ChatClient, ChatError
from usher.options import option


@click.command()
@option("--url", default="http://127.0.0.1:8000", help="Where Usher is running.")
@option("--steps", is_flag=True, help="Show what the bot does on the ticket site.")
def chat(url: str, steps: bool) -> None:
    """Chat with a running Usher. End with Ctrl-D."""

    def show(event: Json) -> None:
        if event["type"] in ("bot", "operator"):
            speaker = click.style(f"{_plain(event.get('name', 'usher'))}>", fg="magenta", bold=True)
            click.echo(f"{speaker} {_plain(event['text'])}")
            if event.get("choices"):
                click.secho(_plain("       " + " | ".join(event["choices"])), dim=True)
        elif event["type"] == "notice" or (steps and event["type"] == "page"):
            click.secho(_plain(f"       {event.get('text') or event['action']}"), dim=True)

    try:
        with ChatClient(url, on_event=show) as client:
            client.wait_for(lambda event: event["type"] == "bot")
            while (line := _read_line()) is not None:
                if line:
                    _say(client, line)
    except ChatError as error:
        raise click.ClickException(str(error)) from error


def _read_line() -> str | None:
    try:
        return input("you> " if sys.stdin.isatty() else "").strip()
    except EOFError:
        return None


def _say(client: ChatClient, line: str) -> None:
    try:
        client.say(line)
    except ChatError as error:
        click.secho(str(error), fg="red", err=True)


def _plain(text: str) -> str:
    """Text from a site or another person must not steer the terminal."""
    return "".join(character for character in text if character.isprintable() or character == "\n")
