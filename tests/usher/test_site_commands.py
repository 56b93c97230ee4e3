import json

import pytest
from click.testing import CliRunner

from usher.cli import main

SITE = "http://cinema.test/shop/"
BUY = {"method": "POST", "path": "/buy", "effect": "purchase"}


@pytest.fixture
def profile(tmp_path):
    def run(*words, given=None, site=SITE):
        text = given if isinstance(given, str | bytes) else json.dumps(given)
        flags = [f"--site-url={site}", f"--data-dir={tmp_path}"]
        return CliRunner().invoke(main, ["site", "profile", *words, *flags], input=text)

    return run


def paths(profile):
    return [rule["path"] for rule in json.loads(profile("export").stdout)["requests"]]


def test_profiles_are_kept_by_site_and_version_and_roll_back_step_by_step(profile):
    for path in ("/one", "/two"):
        assert (
            profile("import", "-", given={"format_version": 1, "requests": [BUY | {"path": path}]}).exit_code
            == 0
        )
    assert "version 2" in profile("import", "-", given=profile("export").stdout).stdout
    assert "POST /two" in profile("show", site=SITE.rstrip("/")).stdout
    assert "no profile" in profile("show", site="http://other.test").stdout
    for left in (["/one"], []):
        profile("rollback")
        assert paths(profile) == left
    assert "no earlier profile" in profile("rollback").output
    profile("rollback", "--to=2")
    assert paths(profile) == ["/two"]
    assert len(json.loads(profile("show", "--json").stdout)["versions"]) == 5
    assert "no profile version 9" in profile("export", "--version=9").output


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("{", "not JSON"),
        (b"\xff\x00\xfe", "not JSON"),
        ("[" * 100_000, "not JSON"),
        (" " * 1_000_001, "longer than"),
        ([], "format_version"),
        ({"format_version": 2}, "format version 2"),
        ({"format_version": 1, "password": "x"}, "password"),
        ({"format_version": 1, "origins": ["https://me:secret@a.test"]}, "only an origin"),
        ({"format_version": 1, "requests": [BUY | {"effect": "sale"}]}, "requests.0.effect"),
        ({"format_version": 1, "timezones": {"Roxy": "Mars"}}, "time zone"),
        ({"format_version": 1, "examples": [{"slot": "h2", "labels": ["film"]}]}, "examples.0.labels"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_faulty_profile_is_refused_with_its_cause_and_the_old_one_stays(profile, given, cause):
    profile("import", "-", given={"format_version": 1, "requests": [BUY]})
    refused = profile("import", "-", given=given)
    assert refused.exit_code == 1 and cause in refused.output
    assert paths(profile) == ["/buy"]
