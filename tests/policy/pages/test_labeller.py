import numpy as np
import pytest
import torch

from policy.env.walks import training_pages, walk
from policy.model.storage import as_tensors
from policy.pages.directory import Directory
from policy.pages.element_features import FLAG_COUNT, page_features
from policy.pages.labels import Label
from policy.pages.reader import Reader
from policy.pages.saved import parse_page
from policy.training.labeller import LabellerNetwork, collate
from policy.training.reader import ReaderSettings, gather_vocabulary, train_reader
from policy.training.run import Run
from policy.training.slots import SlotNetwork, drawn_examples

UNTRAINED_SEEDS = range(10**9, 10**9 + 8)


@pytest.fixture(scope="module")
def reader():
    return Reader.load()


def share_wrong(reader, pages):
    wrong = [
        found != true
        for page, labels, names in pages
        for found, true in zip(reader.label(page, names), labels, strict=True)
    ]
    return sum(wrong) / len(wrong)


def test_the_shipped_reader_labels_the_default_layout(reader):
    assert (
        share_wrong(reader, [page for seed in UNTRAINED_SEEDS for page in walk(seed, "classic", True)])
        < 0.005
    )


def test_the_shipped_reader_labels_varied_pages_and_carts(reader):
    pages = [
        page for seed in UNTRAINED_SEEDS for page in walk(seed, checkout="random", varied=True, steps=20)
    ]
    assert {Label.TICKET_TYPE, Label.CODE, Label.CANCEL} <= set().union(
        *(o for _, ls, _ in pages for o in ls)
    )
    assert share_wrong(reader, pages) < 0.04


@pytest.mark.parametrize(("caption", "labels"), [("Whose party is it?", {Label.NAME}), ("Postcode", set())])
def test_a_checkouts_one_unexplained_field_is_the_detail_that_is_left(reader, monkeypatch, caption, labels):
    fields = f'<input aria-label="{caption}" required><input type=email required><input type=tel required>'
    page = parse_page(f"<form method=post>{fields}<button>Next</button></form>", "https://lumen.example/")
    logits = np.full((4, len(Label)), -1.0)
    for index, label in enumerate((Label.EMAIL, Label.PHONE, Label.PROCEED), 1):
        logits[index, list(Label).index(label)] = 1
    monkeypatch.setattr(reader.elements, "logits", lambda _: logits)
    assert reader.elements.predict(page, Directory())[0] == labels


def test_a_page_is_read_alike_when_served_alone_and_in_a_training_batch(reader):
    served = reader.elements
    network = LabellerNetwork(list(served.numbers)).eval()
    network.load_state_dict(as_tensors(served.weights))
    pages = [served.encode(page_features(page, names)) for page, _, names in training_pages(1)]
    assert {page.flags.shape[1] for page in pages} == {FLAG_COUNT}
    together = network(collate(pages, torch.device("cpu"))).detach()
    np.testing.assert_allclose(np.concatenate([served.logits(page) for page in pages]), together, atol=2e-3)


def test_slots_are_scored_alike_when_served_and_in_training(reader):
    network = SlotNetwork(reader.slots.weights["own.0.0.weight"].shape[1]).eval()
    network.load_state_dict(as_tensors(reader.slots.weights))
    for features, _ in drawn_examples(1, 0)[:5]:
        _, logits = network(torch.from_numpy(features)[None], torch.ones(1, len(features), dtype=torch.bool))
        np.testing.assert_allclose(reader.slots.score(features), logits[0].detach(), atol=1e-3)


def test_a_page_is_read_again_only_when_the_names_change(reader, monkeypatch):
    page, _, names = next(walk(2))
    asked, predict = [], reader.elements.predict
    monkeypatch.setattr(reader.elements, "predict", lambda *given: asked.append(given[1]) or predict(*given))
    for directory in (names, names, Directory()):
        reader.label(page, directory)
    assert asked == [names, Directory()]


def test_varied_sites_repeat_by_seed():
    assert list(walk(3, varied=True)) == list(walk(3, varied=True)) != list(walk(3))


def test_a_folder_without_the_readers_parts_takes_the_shipped_ones(reader, tmp_path):
    page, _, names = next(walk(2))
    assert Reader.load(tmp_path).label(page, names) == reader.label(page, names)


def test_training_lowers_the_loss(tmp_path, monkeypatch):
    settings, run, losses = ReaderSettings(sites=4, epochs=6), Run(tmp_path, "reader", 0), []
    monkeypatch.setattr(run, "report", lambda *_, **figures: losses.append(figures.get("loss")))
    train_reader(LabellerNetwork(gather_vocabulary(settings, 0), 8, 16), settings, 0, run)
    losses = [loss for loss in losses if loss is not None]
    assert sum(losses[-2:]) < sum(losses[:2])
