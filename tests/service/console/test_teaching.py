import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from policy.language.tagged import Span
from service.console.errors import ConsoleError
from service.console.labels import Label, spans_of
from tests.service.console.staff import at, choice


def test_a_trainer_picks_composes_and_rates(any_office):
    ada = any_office.staff()
    path = ada.teach()
    assert "Book two tickets for Heat." in ada.text(path, "#goal")
    ada.do(f"{path}/say", text="two please")
    assert "no reply yet" in ada.refused(f"{path}/say", text="hello?")
    assert len(ada.page(path).css(".candidates .candidate")) == 5
    step = ada.step(path)
    assert "1 to 5" in ada.refused(f"{path}/pick", choice=choice("bye"), rating=6, step=step)
    ada.pick(path, "handoff", 3)
    assert "moved on" in ada.refused(f"{path}/pick", choice=choice("bye"), rating=5, step=step)
    assert ada.listed(view="calling") == []
    ada.do(f"{path}/say", text="no, tickets")
    preview = path.replace("teach", "conversations") + "/preview"
    assert ada.text(preview, "body", part='["confirm"]') == "Heat, 2 tickets, $25.00?"
    assert "cannot be said" in ada.text(preview, "body", part='["dance"]')
    ada.do(f"{path}/pick", choice="composed", part='["confirm"]', rating=4, step=ada.step(path))
    taught = [(each.kind, each.state["text"], each.teaches_policy) for each in any_office.console.lessons]
    assert taught == [("picked", "two please", False), ("composed", "no, tickets", True)]
    assert [each.message.text for each in any_office.console.lessons] == ["two please", "no, tickets"]
    assert "Picked replies 1 0 Composed replies 1 1" in ada.text("/console/models", "#lessons")
    assert "not one of your" in any_office.staff("bob").refused(f"{path}/finish")
    ada.do(f"{path}/finish")
    assert "goal not met" in ada.text(path, "#controls")
    assert "finished" in ada.refused(f"{path}/say", text="more")


def test_a_span_is_corrected_and_the_last_correction_stands(office):
    ada = office.staff()
    path = ada.teach()
    ada.do(f"{path}/say", text="not Heat but Us")
    assert "no unlabelled" in ada.refused(f"{path}/correct", slot="movie", words="Jaws")
    assert "no slot" in ada.refused(f"{path}/correct", slot="colour", words="Us")
    for words in ("but", "us"):
        ada.do(f"{path}/correct", slot=["", "movie"], words=["Heat", words])
    assert [mark.text() for mark in ada.page(path).css("mark")] == ["Usmovie"]
    (lesson,) = office.console.lessons
    assert (lesson.kind, lesson.message.spans) == ("tags", (Span("movie", 13, 15),))


def test_evaluation_shows_one_reply_and_learns_nothing(office):
    ada = office.staff()
    path = ada.teach(mode="evaluate", input="templated")
    message = ada.page(f"{path}/messages", query="bo").css_first("button").attributes["value"]
    ada.do(f"{path}/say", message=message)
    assert not ada.page(path).css(".candidate, #query")
    assert "chooses alone" in ada.refused(f"{path}/pick", choice=choice("bye"), rating=5, step=ada.step(path))
    ada.do(f"{path}/rate", rating=2, step=ada.step(path))
    assert "$25.00? Bot" in ada.text(path, "#transcript") and "rated 2" in ada.text(path, "#transcript")
    assert ada.page(path).css("#query")
    assert list(office.console.lessons) == []


@pytest.mark.parametrize("kind", ["heard", "decision"])
def test_teaching_starts_from_a_logged_turn_and_is_erased_with_it(office, kind):
    ada, chat = office.staff(), office.customer("first", "second", "third")
    before = office.log.get(chat.id)
    seq = [event.seq for event in office.log.events(chat.id) if event.type == kind][1]
    path = ada.do(f"{at(chat)}/branch", step=seq)
    said = [line.text() for line in ada.page(path).css(".message.user > p")]
    assert said == ["first", "second"]
    ada.pick(path, "confirm", 5)
    assert [lesson.state["text"] for lesson in office.console.lessons] == ["second"]
    assert office.log.get(chat.id) == before
    ada.do(f"{at(chat)}/erase")
    assert list(office.console.lessons) == []
    assert ada.http.get(path).status_code == 404


def test_labels_prefer_whole_words_and_free_places():
    spans = spans_of("12 or 2 at 2", [Label("tickets", "2"), Label("time", "2")])
    assert spans == [Span("tickets", 6, 7), Span("time", 11, 12)]


@settings(derandomize=True, deadline=None)
@given(st.text("abİ ", max_size=12), st.lists(st.text("abİ ", min_size=1, max_size=3), max_size=3))
def test_spans_lie_in_the_text_and_never_overlap(text, phrases):
    try:
        spans = sorted(
            spans_of(text, [Label("slot", words) for words in phrases]), key=lambda span: span.start
        )
    except ConsoleError:
        return
    ends = [0, *(end for span in spans for end in (span.start, span.end)), len(text)]
    assert ends == sorted(ends) and len(spans) == len(phrases)
