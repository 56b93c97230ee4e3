"""An instance of the service in this process, on a loopback port, with the scripted assistant."""

import threading

from werkzeug.serving import WSGIRequestHandler, make_server

from service.app import create_app
from service.client import ChatClient
from service.settings import Settings
from service.web.sockets import hang_up
from tests.service import scripted


class _Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


class LocalService:
    def __init__(self, load=scripted.load, **settings):
        self.app = create_app(Settings(**settings), load)
        self.services = self.app.extensions["usher"]
        self.log, self.desk = self.services.store.log, self.services.desk
        self.http = self.app.test_client()
        self._server = make_server("127.0.0.1", 0, self.app, threaded=True, request_handler=_Quiet)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self._clients = []
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    @property
    def assistant(self):
        return self.services.assistants.get()

    def chat(self, token=""):
        """A connected customer who has had the greeting."""
        client = ChatClient(self.url, token)
        self._clients.append(client)
        client.wait_for(lambda event: event["type"] == "bot")
        return client

    def hang_up(self):
        hang_up(self.app.extensions["socketio"])

    def close(self):
        for client in self._clients:
            client.close()
        self.services.stop(0)
        self.hang_up()
        self._server.shutdown()
        self._server.server_close()
        self.services.store.close()


def acts(replies):
    return [act["act"] for reply in replies for act in reply["acts"]]


def of_type(client, kind):
    return [event for event in client.events if event["type"] == kind]
