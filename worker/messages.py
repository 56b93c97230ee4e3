"""What the client and the workers send each other, and where they keep things in Redis."""

from typing import Any, Literal

from celery import Celery
from pydantic import BaseModel, ConfigDict, Field

from worker.broker import checked_url
from worker.lesson import Sent
from worker.page import Action, Permit

STEP_TASK = "worker.step"
PICTURE_TASK = "worker.picture"
RELEASE_TASK = "worker.release"
ROBOTS_TASK = "worker.robots"

WORKERS_KEY = "usher:workers"
BEAT_EVERY_S = 0.5
BEAT_LASTS_S = 3.5
SESSION_VERSION = 2  # 1 had no storage

Stored = dict[str, dict[str, str]]  # under "local" and "session"


class Message(BaseModel):
    model_config = ConfigDict(
        frozen=True, hide_input_in_errors=True, ser_json_bytes="base64", val_json_bytes="base64"
    )


class Session(Message):
    """Enough to carry a conversation's tab on in another browser."""

    version: int = SESSION_VERSION
    cookies: tuple[dict[str, Any], ...] = ()
    trail: tuple[str, ...] = ()  # the addresses reached by GET, latest last
    storage: dict[str, Stored] = {}  # by origin
    worker: str = ""  # the one whose tab this came from


class Beat(Message):
    """A worker's sign of life, sent from the loop that drives its browser."""

    worker: str
    capacity: int
    tabs: int
    site_up: bool
    rules: str = ""  # a digest of the site's


class Step(Message):
    """Do the action, or else open the address, or else only look."""

    id: str
    conversation: str
    session: Session
    action: Action | None = None
    permit: Permit | None = None
    url: str = ""
    rules: str = ""  # the given ones, as JSON
    secrets: tuple[str, ...] = Field((), repr=False)
    lesson: bool = False  # an operator's, so nothing is denied


class StepResult(Message):
    problem: Literal["", "busy", "site", "size", "browser", "withdrawn"] = ""
    detail: str = ""
    page: dict[str, Any] = {}
    session: Session = Session()
    scene: str = ""
    used_scene: str = ""
    sent: tuple[Sent, ...] = ()  # in a lesson


class RobotsOrder(Message):
    id: str


class PictureOrder(Message):
    id: str
    scene: str
    whole_page: bool


class Box(Message):
    """Where an element of the page lies in its picture, in CSS pixels."""

    element: int
    x: int
    y: int
    width: int
    height: int


class Picture(Message):
    jpeg: bytes
    width: int
    height: int
    snapshot: str  # of the page whose elements the boxes index
    boxes: tuple[Box, ...]


def beat_key(worker: str) -> str:
    return f"usher:beat:{worker}"


def rules_key(digest: str) -> str:
    return f"usher:rules:{digest}"


def queue_name(worker: str) -> str:
    return f"usher.worker.{worker}"


def claim_key(conversation: str) -> str:
    """Holds the owner's epoch and the one step that a worker may still carry out."""
    return f"usher:claim:{conversation}"


def reply_key(worker: str, request: str) -> str:
    return f"usher:reply:{worker}:{request}"


def celery_app(redis_url: str) -> Celery:
    """Replies come back on Redis lists, so that a caller can watch the worker's beat while it waits."""
    app = Celery("worker", broker=checked_url(redis_url), set_as_current=False, fixups=[])
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        task_protocol=1,  # the lighter envelope
        worker_prefetch_multiplier=0,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
        broker_pool_limit=64,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_transport_options={
            "socket_timeout": 5,
            "socket_connect_timeout": 2,
            "max_retries": 0,
            "priority_steps": [0],
        },
    )
    return app
