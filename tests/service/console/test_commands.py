import json

from click.testing import CliRunner

from service.console.errors import ConsoleError
from tests.service.console.staff import PASSWORD, Staff, model_folder, run_jobs_here
from usher.cli import main


def run(office, *arguments, status=0, stream="stdout", **options):
    words = [*map(str, arguments), f"--data-dir={office.services.settings.data_dir}"]
    result = CliRunner().invoke(main, words, catch_exceptions=False, **options)
    assert result.exit_code == status, result.output
    return result.stderr if status else getattr(result, stream)


def test_operators_are_added_disabled_and_reset(office):
    run(office, "operators", "add", "Ada", input="a first password\n")
    assert "already an operator" in run(office, "operators", "add", "ada", input=PASSWORD, status=1)
    assert "10 to 200" in run(office, "operators", "add", "bob", input="", status=1)
    assert "no operator named bob" in run(office, "operators", "disable", "bob", status=1)
    run(office, "operators", "disable", "ada")
    assert json.loads(run(office, "operators", "list", "--json")) == [{"name": "ada", "disabled": True}]
    refused = Staff(office).door("/console/login", name="ada", password="a first password")
    assert refused.status_code == ConsoleError.status
    run(office, "operators", "reset", "ada", input=PASSWORD + "\n")
    Staff(office).sign_in("ada")


def test_models_are_promoted_and_rolled_back_in_a_running_service(office, tmp_path, monkeypatch):
    run_jobs_here(office, monkeypatch)
    office.console.registry.add(model_folder(tmp_path / "new", "Noted:"), "A new voice", "ada")
    run(office, "models", "promote", "v1")
    assert office.customer().say("hi").text == "Noted: hi"
    listed = json.loads(run(office, "models", "list", "--json"))
    assert [(model["name"], model["live"]) for model in listed] == [("v1", True), ("default", False)]
    assert "is the live model" in run(office, "models", "compare", "v1", status=1)
    assert "default" in run(office, "models", "rollback")
    assert "no promotion" in run(office, "models", "rollback", status=1)


def test_logs_are_exported_erased_imported_and_evaluated(office, tmp_path):
    booked, failed = office.customer("book", "yes"), office.customer("<b>call 415-555-0199", "blurb")
    run(office, "logs", "export", tmp_path / "all.jsonl")
    assert run(office, "logs", "export", "-", "--csv", "--source=study").count("\n") == 1
    assert "Nothing was erased" in run(office, "logs", "erase", booked.id, "typo", status=1)
    assert run(office, "logs", "erase", booked.id, failed.id) == "Erased 2 conversations.\n"
    assert "Conversations: 0" in run(office, "evaluate", "logs", "--report", tmp_path / "empty")
    assert "2 that had been erased" in run(office, "logs", "import", tmp_path / "all.jsonl")
    lines = b"no export\n" + (tmp_path / "all.jsonl").read_bytes()
    assert "Imported 2" in run(office, "logs", "import", "-", "--restore-erased", input=lines, status=1)
    assert "0 studies are named" in run(office, "logs", "export", "-", "--study=Spring", status=1)
    figures = json.loads(run(office, "evaluate", "logs", "--json", "--report", tmp_path / "report"))
    assert figures["by_source"]["customer"]["booked"]["value"] == 0.5
    assert figures["overall"]["success"] is None
    report = (tmp_path / "report" / "index.html").read_text()
    assert "&lt;b&gt;call ***-***-****" in report and booked.id not in report
    assert "No such file" in run(office, "logs", "export", tmp_path / "no" / "such", status=1)
