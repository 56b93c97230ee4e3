"""How gunicorn runs the service: `gunicorn -c python:service.gunicorn_config --bind HOST:PORT`."""

import gc
import os
import resource
import signal
import sys
import threading
from functools import partial
from typing import Any

from service.background import repeat
from service.settings import Settings, SettingsError

try:
    threads = Settings.from_environment().threads
except SettingsError as error:
    sys.exit(f"Error: {error}")

wsgi_app = "service.app:create_app()"
worker_class = "gthread"
workers = 1  # scale out with more instances; each has its own metrics and limits
worker_connections = threads * 2
graceful_timeout = 15
timeout = 60
control_socket_disable = True
forwarded_allow_ips = ""  # USHER_TRUSTED_PROXIES decides whose headers count
logconfig_dict = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "service.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"level": "WARNING", "handlers": ["stderr"]},
    "loggers": {
        "service": {"level": "INFO"},
        "gunicorn.error": {"level": "INFO", "handlers": [], "propagate": True},
        "gunicorn.access": {"level": "WARNING", "handlers": []},  # addresses may hold tokens
    },
}


def post_fork(server: Any, worker: Any) -> None:
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = worker_connections * 2
    if allowed != resource.RLIM_INFINITY and allowed < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if most < 0 else min(wanted, most), most))


def post_worker_init(worker: Any) -> None:
    """On SIGTERM: fail readiness, finish the turns under way, then send the clients elsewhere."""

    services = worker.wsgi.extensions["usher"]
    gc.freeze()  # or each full collection walks all that was imported, in the middle of a turn
    gc.set_threshold(20_000, 20, 20)

    def leave(**patience: float) -> None:
        services.stop(**patience)
        worker.handle_exit(signal.SIGTERM, None)
        # More than once, because a client may have come back before the port closed.
        repeat("hang-up", partial(_hang_up, worker), 0.25, threading.Event())

    def leave_if_orphaned() -> None:
        if os.getppid() != worker.ppid:  # open sockets would keep this process, and its port
            leave(seconds=0)

    signal.signal(signal.SIGTERM, lambda *_: threading.Thread(target=leave, daemon=True).start())
    repeat("orphan", leave_if_orphaned, 0.5, services.stopped)


def worker_exit(server: Any, worker: Any) -> None:
    if worker.pid == os.getpid() and getattr(worker, "wsgi", None):
        services = worker.wsgi.extensions["usher"]
        drained = services.draining
        services.stop(0)
        _hang_up(worker)
        if drained:  # Python would wait for the turns that the drain has left to another instance
            os._exit(0)


def _hang_up(worker: Any) -> None:
    from service.web.sockets import hang_up  # the master has no need of the web stack

    hang_up(worker.wsgi.extensions["socketio"])
