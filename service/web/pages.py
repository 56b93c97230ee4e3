"""The chat page, and what it fetches with a conversation's token."""

from flask import Blueprint, Response, abort, current_app, render_template

from policy.assistant import Json
from service.services import Services
from service.web import tickets
from service.web.security import presented_token

SEQ = "<int(max=2147483647):seq>"
NO_TICKET = "That event holds no ticket."
PRIVATE = {"Cache-Control": "private, no-store"}


def blueprint(services: Services) -> Blueprint:
    pages = Blueprint("pages", __name__)
    log = services.store.log

    def check_token(conversation_id: str) -> None:
        if not (token := presented_token()):
            abort(401, "Send the conversation's token as `Authorization: Bearer TOKEN`.")
        if (conversation := log.find(token)) is None or conversation.id != conversation_id:
            abort(404, "This token opens no such conversation.")

    def booking(conversation_id: str, seq: int) -> tuple[Json, float]:
        check_token(conversation_id)
        event, *later = log.events(conversation_id, seq - 1, public=True) or abort(404, NO_TICKET)
        acts = event.payload.get("acts", ()) if event.seq == seq else ()
        booked = [act for act in acts if act["act"] == "booked" and "movie" in act.get("order", ())]
        if not booked or (act := booked[0]).get("practice"):
            abort(404, NO_TICKET)
        made_at = event.at
        for news in later:
            if (
                news.payload.get("kind") == "order_moved"
                and news.payload["order"]["code"] == act["order"]["code"]
            ):
                act, made_at = act | {"order": act["order"] | news.payload["order"]}, news.at
        return act, made_at

    @pages.get("/")
    def chat() -> str:
        return render_template(
            "chat.html", settings=services.settings, browsing=services.assistants.uses_browser
        )

    @pages.get("/embed.js")
    def embed() -> Response:
        return current_app.send_static_file("embed.js")

    @pages.get(f"/conversations/<conversation_id>/frames/{SEQ}", defaults={"used": False})
    @pages.get(f"/conversations/<conversation_id>/frames/{SEQ}/used", defaults={"used": True})
    def frame(conversation_id: str, seq: int, used: bool) -> Response:
        check_token(conversation_id)
        scenes = log.scenes(conversation_id, seq)
        if not (scene := scenes and (scenes.used if used else scenes.after)):
            abort(404, "That event has no picture.")
        if not (picture := services.browsers.picture(scene)):
            abort(503, "No browser is free to draw the picture. Try again in a moment.")
        return Response(picture.jpeg, mimetype="image/jpeg", headers=PRIVATE)

    @pages.get(f"/conversations/<conversation_id>/tickets/{SEQ}.ics")
    def calendar(conversation_id: str, seq: int) -> Response:
        headers = {**PRIVATE, "Content-Disposition": 'attachment; filename="ticket.ics"'}
        text = tickets.calendar(*booking(conversation_id, seq))
        return Response(text, mimetype="text/calendar", headers=headers)

    @pages.get(f"/conversations/<conversation_id>/tickets/{SEQ}.svg")
    def qr_code(conversation_id: str, seq: int) -> Response:
        if not (url := booking(conversation_id, seq)[0].get("url")):
            abort(404, "That order has no page of its own.")
        return Response(tickets.qr_code(url), mimetype="image/svg+xml", headers=PRIVATE)

    return pages
