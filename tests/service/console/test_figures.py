import time
from datetime import date, timedelta

import pytest
from sqlalchemy import update

from policy.assistant import GoalCard, Reply
from policy.statistics import mean, proportion
from service.console import charts
from service.console.digests import Digester, figures_of
from service.console.figures import Selection, measure
from service.store.records import Event
from service.store.schema import conversations
from tests.service.console.staff import at, model_folder


def measured(office, *arguments, **selection):
    Digester(office.services.store, None).catch_up()
    return measure(office.console.database, Selection(**selection), *arguments)


def test_the_figures_count_what_happened(any_office):
    ada = any_office.staff()
    any_office.customer("book", "yes").emit("rate", {"stars": 5})
    any_office.customer("blurb", "blurb", "bye").emit("rate", {"stars": 2})
    ada.do(f"{at(any_office.customer('human'))}/hold")
    any_office.customer()
    assert measured(any_office).drop_off == {}
    with any_office.console.database.write() as connection:
        connection.execute(update(conversations).values(updated_at=time.time() - 3600))
    figures = measured(any_office, "month")
    overall = figures.overall
    assert overall.conversations == 3 and overall.success.count == 0
    assert overall.booked == overall.handed_off == overall.helped == proportion(1, 3)
    assert overall.errors["repetition"] == overall.errors["misunderstanding"] == proportion(1, 3)
    assert overall.not_understood == proportion(2, 6)
    assert overall.turns.high == pytest.approx(mean([2, 3, 1]).high)
    assert (overall.rating.value, overall.rating.count, overall.latency.count) == (3.5, 2, 3)
    assert figures.drop_off == {"start": proportion(2, 3)}
    assert figures.by_period == {date.today().replace(day=1).isoformat(): overall}
    assert figures.by_source == {"customer": overall} and figures.by_model == {"default": overall}
    assert measured(any_office, since=date.today() + timedelta(days=1)).overall.conversations == 0
    assert "Booked 33%" in ada.text("/console/evaluate", ".figures")
    assert "0 conversations" in ada.text("/console/evaluate", source="study")


def test_lessons_stay_out_of_a_models_figures_and_a_branch_is_no_new_trial(office):
    ada, card = office.staff(), GoalCard(("See Heat.",))
    chat = office.customer("book", "yes", token=office.services.runner.create("study", card)[1])
    ada.pick(ada.do(f"{at(chat)}/branch", step=ada.step(at(chat))), "booked", 5)
    ada.do(f"{ada.teach()}/say", text="hello")
    figures = measured(office)
    assert figures.by_model["default"].success == figures.overall.success == proportion(1, 1)
    assert figures.by_source["teaching"].success == proportion(0, 1)
    assert measured(office, source="teaching").overall.conversations == 2


def test_ratings_are_normalised_by_trainer(office, tmp_path):
    office.console.registry.add(model_folder(tmp_path / "new", "Noted:"), "", "ada")
    given = {"kind": {"default": 4, "v1": 5}, "harsh": {"default": 1, "v1": 3}, "late": {"v1": 1}}
    for name, ratings in given.items():
        trainer = office.staff(name)
        for model, rating in ratings.items():
            path = trainer.teach(mode="evaluate", model=model)
            trainer.do(f"{path}/say", text="hello")
            trainer.do(f"{path}/rate", rating=rating, step=trainer.step(path))
    default, candidate = measured(office).turn_ratings
    assert (default.rating.value, candidate.rating.value) == (2.5, 3)
    assert (candidate.gain_over_default.value, candidate.gain_over_default.count) == (1.5, 2)
    assert (default.above_own_mean.value, candidate.above_own_mean.value) == (-0.75, 0.5)


def test_latency_leaves_out_the_wait_for_an_operator(office):
    def exchange(name, asked, answered):
        reply = {"text": name, "acts": [], "reply_to": name}
        return [Event(0, "user", asked, {"id": name}), Event(0, "bot", answered, reply)]

    joined, left = (Event(0, "notice", 0, {"kind": kind}) for kind in ("joined", "left"))
    log = [*exchange("a", 0, 1), joined, *exchange("b", 2, 90), left, *exchange("c", 100, 102)]
    assert figures_of(office.log.get(office.customer().id), log, None)["latency"] == 1.5


def test_a_plot_starts_at_zero_and_skips_what_was_not_measured():
    plot = charts.plot({"a": proportion(0, 50), "b": proportion(0, 0), "c": proportion(50, 50)})
    assert [(point.label, point.y) for point in plot.points] == [("a", charts.BOTTOM), ("c", charts.TOP)]
    assert list(plot.ticks) == [0, 0.25, 0.5, 0.75, 1]


def test_a_link_is_an_outcome_and_no_drop_off(office):
    office.assistant.replies["link"] = Reply("Here.", ({"act": "link", "url": "https://shop.test/7"},))
    office.customer("link"), office.customer("hello")
    with office.console.database.write() as connection:
        connection.execute(update(conversations).values(updated_at=time.time() - 3600))
    figures = measured(office)
    assert figures.overall.linked == figures.drop_off["start"] == proportion(1, 2)
    assert "Given a link 50%" in office.staff().text("/console/evaluate")
