import shutil
import time

import pytest
from sqlalchemy import update

from service.console.comparison import answer, logged_cases
from service.console.errors import ConsoleError
from service.console.tables import jobs
from tests.service.console.staff import model_folder, run_jobs_here
from tests.support.waiting import wait_until


def test_a_promotion_reaches_every_instance_and_spares_running_chats(
    open_office, postgres_url, tmp_path, monkeypatch
):
    here, there = (open_office(database_url=postgres_url, data_dir=tmp_path / name) for name in "ab")
    ada, old = here.staff(), there.customer()
    assert here.console.registry.add(model_folder(tmp_path / "new", "Noted:"), "A new voice", "ada") == "v1"
    shutil.rmtree(tmp_path / "new")
    run_jobs_here(here, monkeypatch)
    replay = ada.do("/console/models/replay", model="v1").rpartition("/")[2]
    assert here.console.registry.live() == "default"
    ada.do("/console/models/promote", replay=replay)
    new = there.customer()
    assert (old.say("hi").text, new.say("hi").text) == ("You said hi", "Noted: hi")
    assert "already live" in ada.refused("/console/models/promote", replay=replay)
    assert "no longer live" in ada.refused("/console/models/rollback", model="default")
    ada.do("/console/models/rollback", model="v1")
    assert (there.customer().say("hi").text, new.say("hi").text) == ("You said hi", "Noted: hi")
    assert "no promotion" in ada.refused("/console/models/rollback", model="default")
    assert "ada rolled it back" in ada.text("/console/models", "#releases")


def test_a_promotion_needs_a_finished_replay_against_the_live_model(office, tmp_path):
    ada, queue, registry = office.staff(), office.console.jobs, office.console.registry
    for name in ("one", "two"):
        registry.add(model_folder(tmp_path / name, name), "", "ada")
    assert "no job 7" in ada.refused("/console/models/promote", replay=7, model="v1")
    job = queue.create("replay", {"live": "default", "candidate": "v1"}, "ada")
    assert "finished replay" in ada.refused("/console/models/promote", replay=job)
    queue.finish(job, {"conversations": 0, "steps": 0, "changed": 0})
    registry.promote("v2", "bob", replacing="default")
    assert "v2 is live now" in ada.refused("/console/models/promote", replay=job)
    assert not ada.page(f"/console/models/jobs/{job}").css("#result button")


def test_a_model_that_cannot_load_is_not_promoted(office, tmp_path):
    ada = office.staff()
    office.console.registry.add(model_folder(tmp_path / "mute", None), "", "ada")
    assert "it has no voice" in ada.refused("/console/models/replay", model="v1")
    assert "The models are: v1, default" in ada.refused("/console/models/replay", model="v2")
    assert office.console.registry.live() == "default"
    with pytest.raises(ConsoleError, match="not a model folder"):
        office.console.registry.add(tmp_path, "", "ada")


def test_one_job_runs_at_a_time_and_a_dead_one_gives_way(any_office):
    ada, queue = any_office.staff(), any_office.console.jobs
    assert "nothing to learn" in ada.refused("/console/models/train", base="default")
    first = queue.create("train", {"base": "default"}, "ada")
    assert queue.report(first, "Training: lessons 3/10", 0.3)
    assert "lessons 3/10" in ada.text("/console/models", "#jobs")
    with pytest.raises(ConsoleError, match="is running"):
        queue.create("train", {}, "bob")
    with any_office.console.database.write() as connection:
        connection.execute(update(jobs).values(updated_at=time.time() - 600))
    second = queue.create("train", {"base": "default"}, "bob")
    assert "stopped reporting" in queue.get(first).error
    ada.do(f"/console/models/jobs/{second}/stop")
    assert not queue.report(second, "still going", 0.5)
    assert queue.get(second).error == "Stopped by ada."


def test_a_job_that_fails_in_its_own_process_says_why(office):
    queue = office.console.jobs
    job = queue.create("compare", {"live": "v9", "candidate": "default", "episodes": 1}, "ada")
    queue.launch(job, office.services.settings)
    assert wait_until(lambda: queue.get(job).error) == "There is no model named 'v9'."


def test_logged_decisions_are_grouped_and_replayed(any_office):
    ada = any_office.staff()
    any_office.customer("book", "yes")
    any_office.customer("book", "yes").emit("rate", {"stars": 1})
    any_office.customer("bye")
    path = ada.teach()
    for token, rating in (("greet", 5), ("bye", 4), ("greet", 2)):
        ada.do(f"{path}/say", text="hello")
        ada.pick(path, token, rating)
    cases = logged_cases(any_office.services.store, "cinema")
    assert [case.group for case in cases] == ["taught"] * 2 + ["good"] * 2 + ["other"] * 3
    # The scripted assistant always ranks its greeting first.
    assert sorted(answer(any_office.assistant, case)[0] for case in cases[:2]) == [False, True]
