from redis import Redis

from service.settings import Settings
from service.survey import Surveyor
from worker.page import Element, Page


class Site:
    """Stands in for the pool and its browser, to count the pages that are fetched."""

    fetched = 0

    def browser(self, name, epoch):
        return self

    def release(self, name):
        pass

    def open(self, url):
        self.fetched += 1
        return Page(url, url, "Films", (Element("a", "link", f"Film at {url}", (0,)),))


class Crawler:
    def __init__(self, *urls):
        self.urls = urls

    def survey(self, browser):
        self.pages = [browser.open(url) for url in self.urls]


def test_a_recent_crawl_is_reused_unless_the_next_goes_further(redis_url):
    site, settings = Site(), Settings(site_url="http://survey.test")
    first, second = Crawler("/a", "/b"), Crawler("/a", "/b")
    for crawler in (first, second):
        Surveyor(settings, site, Redis.from_url(redis_url)).survey(crawler)
    assert site.fetched == 2 and second.pages == first.pages
    Surveyor(settings, site, Redis.from_url(redis_url)).survey(Crawler("/a", "/c"))
    assert site.fetched == 4
