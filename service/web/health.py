"""What load balancers and Prometheus ask."""

from flask import Blueprint, Response, abort, jsonify, request
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from service.services import Services
from service.web.security import is_direct_loopback, presents


def blueprint(services: Services) -> Blueprint:
    health = Blueprint("health", __name__)

    @health.get("/healthz")
    def alive() -> Response:
        return jsonify(alive=True)

    @health.get("/readyz")
    def ready() -> tuple[Response, int]:
        problems = services.problems()
        programme = services.surveyor.programme if is_direct_loopback(request.environ) else None
        site = {"site": {"can": programme.can, "report": programme.report}} if programme else {}
        return jsonify(ready=not problems, problems=problems, **site), 503 if problems else 200

    @health.get("/metrics")
    def metrics() -> Response:
        token = services.settings.metrics_token
        if not (presents(token) if token else is_direct_loopback(request.environ)):
            abort(401, "Send USHER_METRICS_TOKEN as a bearer token; without one set, ask from loopback.")
        return Response(generate_latest(), content_type=CONTENT_TYPE_LATEST)

    return health
