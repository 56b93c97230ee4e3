"""The operator console: watch, take over, teach, release and evaluate."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flask import Flask
    from flask_socketio import SocketIO

    from service.services import Services


def install(app: "Flask", socketio: "SocketIO", services: "Services") -> None:
    # Imported here, so that the commands that share this package's store need not load the web stack.
    from service.console.views import install_views

    install_views(app, socketio, services)
