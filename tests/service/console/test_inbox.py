import re

from service.console import inbox
from tests.service.console.staff import at, choice


def test_the_list_searches_filters_and_pages(any_office, monkeypatch):
    ada = any_office.staff()
    calling = any_office.customer("human")
    booked, odd = any_office.customer("book", "yes"), any_office.customer("100% ÉCRAN <script>x</script>")
    any_office.customer()
    assert ada.listed() == [calling.id, odd.id, booked.id]
    assert "Asked for a person" in ada.text("/console/", ".entry")
    for words, found in {"k7q2mx": booked, "écran 100%": odd, "%": odd, odd.id[:8]: odd}.items():
        assert ada.listed(words=words) == [found.id]
    assert ada.listed(view="calling") == [calling.id]
    assert ada.listed(view="booked", source="customer", model="default") == [booked.id]
    assert len(ada.listed(view="live")) == 3
    for nothing in (
        {"source": "study"},
        {"words": "_"},
        {"view": "mine"},
        {"view": "poor"},
        {"view": "helped"},
    ):
        assert ada.listed(**nothing) == []
    monkeypatch.setattr(inbox, "PAGE_SIZE", 1)
    assert ada.listed() == [calling.id, odd.id]
    older = ada.page(ada.page("/console/").css_first("[rel=next]").attributes["href"])
    assert [entry.id for entry in older.css(".entry, [rel=next]")] == [f"entry-{booked.id}"]
    assert not ada.page(at(odd)).css("main script")
    ada.do(f"{at(calling)}/resolve")
    assert ada.listed(view="calling") == []


def test_bad_requests_are_explained(any_office):
    ada = any_office.staff()
    for path, status in {
        "/console/?before=nan_": 422,
        "/console/?words=%00": 422,
        "/console/evaluate?since=soon": 422,
        "/console/conversations/nothing": 404,
        "/console/teach/nothing": 404,
    }.items():
        assert ada.http.get(path).status_code == status, path


def test_no_form_crashes_on_missing_or_malformed_fields(office):
    ada, chat = office.staff(), office.customer("hi")
    lesson = ada.teach()
    ada.do(f"{lesson}/say", text="hi")
    ada.do(f"{at(chat)}/hold")
    names = ("text", "choice", "element", "part", "rating", "model", "message", "slot", "words", "places")
    for rule in office.app.url_map.iter_rules():
        if "POST" in rule.methods and not re.search("logout|erase|finish|release", rule.rule):
            for path in (at(chat), lesson):
                address = re.sub(r"<[^>]+>", "1", rule.rule.replace("<conversation_id>", path.split("/")[-1]))
                step = ada.step(path)
                for junk in ("", "[", '{"tokens": ["?"]}', "click:x", "composed"):
                    for fields in (names, names[:2] + names[3:]):
                        form = dict.fromkeys(fields, junk) | {"step": step}
                        assert ada.send(address, **form).status_code < 500, (address, junk)


def test_a_conversation_replays_step_by_step(office):
    ada, chat = office.staff(), office.customer("I like Heat", "book")
    assert ada.text(at(chat), "mark") == "Heat movie"
    assert "100%" in ada.text(at(chat), "#decision")
    page, seen = ada.page(at(chat)), []
    while link := page.css_first("[data-key=r], [data-key=ArrowRight]"):
        page = ada.page(link.attributes["href"])
        seen.append(
            (
                page.css_first("#transcript [aria-current] p").text(),
                "Heat" in page.css_first("#wishes").text(),
            )
        )
    assert [text[:8] for text, _ in seen] == ["I like H", "You said", "book", "Heat, 2 "]
    assert [known for _, known in seen] == [False, False, False, True]


def test_one_operator_takes_over_and_leaves_a_demonstration(office):
    ada, bob, chat = office.staff(), office.staff("bob"), office.customer("human")
    assert "Take the conversation over" in ada.refused(f"{at(chat)}/say", text="hello")
    ada.do(f"{at(chat)}/hold")
    for action in ("hold", "say", "release", "resolve"):
        assert "ada" in bob.refused(f"{at(chat)}/{action}", text="hello")
    stale = ada.step(at(chat))
    assert chat.say("anyone?").text == ""
    ada.do(f"{at(chat)}/say", text="Yes, I'm here.")
    assert chat.wait_for(type="operator")["text"] == "Yes, I'm here."
    assert "moved on" in ada.refused(f"{at(chat)}/step", choice=choice("confirm"), step=stale)
    ada.do(f"{at(chat)}/step", choice=choice("confirm"), step=ada.step(at(chat)))
    (lesson,) = office.console.lessons
    assert (lesson.kind, lesson.trainer, lesson.state["text"]) == ("demonstration", "ada", "anyone?")
    assert lesson.choice.tokens == ("confirm",) and lesson.teaches_policy
    ada.do(f"{at(chat)}/release")
    assert chat.say("yes").act("booked")
    assert ada.listed(view="helped") == [chat.id]


def join(office, ada, **study):
    ada.do("/console/studies", name="Spring", **study)
    link = ada.page("/console/studies").css_first("#studies a").attributes["href"]
    visitor = office.app.test_client()
    assert "logged" in visitor.get(link).text
    return link, office.customer(token=visitor.post(link).location.partition("#token=")[2])


def test_a_study_knows_true_success_and_fills_up(any_office):
    ada = any_office.staff()
    link, chat = join(any_office, ada, places=1)
    assert chat.wait_for(type="goal")["lines"] == ["Book two tickets for Heat."]
    chat.say("book")
    assert "1 of 1 0%" in ada.text("/console/studies", "#studies")
    chat.say("yes")
    assert "1 of 1 100%" in ada.text("/console/studies", "#studies")
    assert any_office.http.post(link).status_code == 404


def test_a_wizard_plays_the_bot_without_seeing_the_goal(office):
    ada = office.staff()
    office.services.anyone_there = lambda: True
    link, chat = join(office, ada, places=5, source="wizard")
    assert "Waiting for a wizard" in ada.text("/console/")
    assert chat.say("two for Heat").text == ""
    ada.do(f"{at(chat)}/hold")
    assert not any(words in ada.http.get(at(chat)).text for words in ("Book two tickets", "Export"))
    assert "Book two tickets" not in ada.http.get("/console/data/conversations").text
    assert "goal" in ada.refused(f"{at(chat)}/branch", step=ada.step(at(chat)))
    ada.do(f"{at(chat)}/step", choice="composed", part='["confirm"]', step=ada.step(at(chat)))
    chat.wait_for(type="bot", text="Heat, 2 tickets, $25.00?")
    ada.do(f"{at(chat)}/resolve")
    assert "Book two tickets" in ada.text(at(chat), "#goal")
    assert "Book two tickets" in ada.http.get("/console/data/conversations").text
    assert [lesson.kind for lesson in office.console.lessons] == ["demonstration"]
    assert "cannot be taken over" in ada.refused(f"{at(chat)}/hold")
    assert "has ended" in chat.wait_for(type="notice", kind="ended")["text"]
    office.services.anyone_there = lambda: False
    assert "not running just now" in office.http.post(link).text
    assert "1 of 5" in ada.text("/console/studies", "#studies")


def test_a_wizards_chat_that_nobody_answered_is_no_failure(office):
    ada = office.staff()
    office.services.anyone_there = lambda: True
    join(office, ada, places=5, source="wizard")[1].say("two for Heat")
    assert "1 of 5 –" in ada.text("/console/studies", "#studies")
