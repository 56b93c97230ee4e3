import time
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from service.settings import Settings, SettingsError


def test_variables_are_read_and_empty_ones_ignored():
    settings = Settings.from_environment(
        {
            "USHER_TIMEZONE": "Asia/Tokyo",
            "USHER_CLOCK_OFFSET": "86400",
            "USHER_EMBED_ORIGINS": "https://a.example/, http://b.example:8080",
            "USHER_MODEL": "",
        }
    )
    assert settings.embed_origins == ("https://a.example", "http://b.example:8080")
    assert settings.model is None
    assert settings.now().utcoffset() == timedelta(hours=9)
    assert round((settings.now() - datetime.now(UTC)) / timedelta(hours=1)) == 24
    assert settings.threads > settings.max_connections


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("USHER_TIMEZONE", "Mars/Olympus"),
        ("USHER_MAX_CONNECTIONS", "0"),
        ("USHER_CLOCK_OFFSET", "nan"),
        ("USHER_PUBLIC_URL", "cinema.example"),
        ("USHER_RASA_ORIGINS", "*"),
        ("USHER_EMBED_ORIGINS", "https://a.example/tickets"),
    ],
)
def test_a_bad_value_is_refused_by_name(name, value):
    with pytest.raises(SettingsError, match=name):
        Settings.from_environment({name: value})


def test_site_addresses_are_given_as_customers_reach_them():
    settings = Settings(site_url="http://site:8001", site_public_url="https://tickets.example")
    assert settings.public_site_address("http://site:8001/o/A?k=1") == "https://tickets.example/o/A?k=1"
    assert settings.public_site_address("https://other.example/buy") == "https://other.example/buy"


@pytest.mark.parametrize("month", [1, 7])
def test_a_set_clock_is_right_on_both_sides_of_daylight_saving(month):
    zone = ZoneInfo("America/Los_Angeles")
    wanted = datetime(2031, month, 5, 13, 10, tzinfo=zone)
    now = Settings(timezone=zone, clock_offset=wanted.timestamp() - time.time()).now()
    assert abs(now - wanted) < timedelta(minutes=1)
