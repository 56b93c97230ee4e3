import random

import pytest
import torch

from policy.cinema.network import Network
from policy.env.disguise import disguised
from policy.env.homemade import homemade_pages
from policy.env.pages import walk
from policy.model.storage import SHIPPED
from policy.pages.directory import Directory
from policy.pages.element_features import FLAG_COUNT, page_features
from policy.pages.labeller import Reader, collate
from policy.pages.labels import Label
from policy.training.reader import ReaderSettings, gather_vocabulary, train_reader
from policy.training.run import Run

UNTRAINED_SEEDS = range(10**9, 10**9 + 12)


@pytest.fixture(scope="module")
def reader():
    return Network.load(SHIPPED).reader


def share_wrong(reader, pages):
    wrong = [
        found != true
        for page, labels, names in pages
        for found, true in zip(reader.label(page, names), labels, strict=True)
    ]
    return sum(wrong) / len(wrong)


def test_the_shipped_reader_labels_the_default_layout_whatever_the_names(reader):
    sites = (disguised(list(walk(seed, "classic", True)), random.Random(seed)) for seed in UNTRAINED_SEEDS)
    assert share_wrong(reader, [page for site in sites for page in site]) < 0.005


def test_the_shipped_reader_labels_home_made_pages(reader):
    assert share_wrong(reader, [page for seed in UNTRAINED_SEEDS for page in homemade_pages(seed)]) < 0.04


def test_a_page_is_read_alike_alone_and_in_a_batch(reader):
    pages = [reader.encode(page_features(page, names)) for page, _, names in homemade_pages(1)]
    assert {page.flags.shape[1] for page in pages} == {FLAG_COUNT}
    cpu = torch.device("cpu")
    alone = torch.cat([reader(collate([page], cpu)) for page in pages])
    assert torch.allclose(reader(collate(pages, cpu)), alone, atol=1e-3)


def test_a_page_is_read_again_only_when_the_names_change(reader, monkeypatch):
    page, _, names = next(homemade_pages(2))
    asked, predict = [], reader.predict
    monkeypatch.setattr(reader, "predict", lambda *given: asked.append(given[1]) or predict(*given))
    for directory in (names, names, Directory()):
        reader.label(page, directory)
    assert asked == [names, Directory()]


def test_home_made_sites_repeat_by_seed_and_show_no_marks():
    pages = list(homemade_pages(3))
    assert pages == list(homemade_pages(3))
    assert not any("\ue000" <= letter <= "\uf8ff" for page, _, _ in pages for letter in page.text)
    assert {Label.MOVIE, Label.PURCHASE, Label.CODE} <= set().union(*(o for _, ls, _ in pages for o in ls))


def test_training_lowers_the_loss(tmp_path, monkeypatch):
    settings, run, losses = ReaderSettings(sites=5, epochs=6), Run(tmp_path, "reader", 0), []
    monkeypatch.setattr(run, "report", lambda *_, **figures: losses.append(figures.get("loss")))
    train_reader(Reader(gather_vocabulary(settings, 0), 8, 16), settings, 0, run)
    losses = [loss for loss in losses if loss is not None]
    assert sum(losses[-2:]) < sum(losses[:2])
