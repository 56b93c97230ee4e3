"""The Celery worker. Tasks hand their work to the browser's loop and return, so none waits for another."""

import logging
import os
import uuid
import warnings

from celery.exceptions import SecurityWarning
from celery.signals import setup_logging

from worker import messages
from worker.loop import background_loop
from worker.messages import PictureOrder, RobotsOrder, Step
from worker.settings import WorkerSettings
from worker.upkeep import serving


def run_worker(settings: WorkerSettings) -> None:
    """Serve until SIGTERM. Each start has its own queue, so nothing meant for a dead worker is done late."""
    name = uuid.uuid4().hex[:12]
    # Playwright's driver only passes messages on. So it takes 35 MB less, and 2 ms more a step.
    os.environ.setdefault("NODE_OPTIONS", "--jitless --max-semi-space-size=1")
    app = messages.celery_app(settings.redis_url)
    # Celery leaves logging alone once this signal has a receiver.
    setup_logging.connect(lambda **_: None, weak=False)
    logging.getLogger("celery").setLevel(logging.WARNING)
    warnings.simplefilter("ignore", SecurityWarning)  # about root, and pickles, which are not accepted
    with background_loop() as loop, loop.within(serving(name, settings)) as steps:

        def step(body: str) -> None:
            loop.start(steps.step(Step.model_validate_json(body)))

        def picture(body: str) -> None:
            loop.start(steps.picture(PictureOrder.model_validate_json(body)))

        def robots(body: str) -> None:
            loop.start(steps.robots(RobotsOrder.model_validate_json(body)))

        def release(conversation: str) -> None:
            loop.start(steps.release(conversation))

        app.task(name=messages.STEP_TASK)(step)
        app.task(name=messages.PICTURE_TASK)(picture)
        app.task(name=messages.ROBOTS_TASK)(robots)
        app.task(name=messages.RELEASE_TASK)(release)
        app.Worker(
            hostname=f"usher@{name}",
            queues=[messages.queue_name(name)],
            pool_cls="solo",
            quiet=True,
            without_mingle=True,
            without_gossip=True,
            without_heartbeat=True,
        ).start()
