import json
import zipfile

import pytest

from policy.research.multiwoz.corpus import Corpus, CorpusError, Utterance
from policy.research.multiwoz.labelling import Labeller
from policy.research.multiwoz.training import training_exchanges
from policy.research.multiwoz.turns import exchanges
from tests.policy.research.multiwoz.small_corpus import write_corpus


@pytest.fixture
def folder(tmp_path):
    return write_corpus(tmp_path / "corpus")


def contents(folder):
    corpus = Corpus(folder)
    return corpus.database.venues, corpus.conversations("val"), corpus.conversations("test")


def test_zipped_files_in_any_subfolder_read_the_same(folder, tmp_path):
    (tmp_path / "zipped" / "db").mkdir(parents=True)
    for path in folder.iterdir():
        place = tmp_path / "zipped" / ("db" if "db" in path.name else "") / f"{path.name}.zip"
        with zipfile.ZipFile(place, "w") as archive:
            archive.write(path, f"MULTIWOZ2.1/{path.name}")
    assert contents(tmp_path / "zipped") == contents(folder)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_saved_by_windows_read_the_same(folder, encoding):
    expected = contents(folder)
    for path in folder.iterdir():
        path.write_text(path.read_text(), encoding=encoding)
    assert contents(folder) == expected


def test_the_whole_corpus_is_split_by_its_list_files(folder):
    assert Corpus(folder).training_split == "val"
    val, test = (json.loads((folder / name).read_text()) for name in ("val.json", "test.json"))
    for name in ("val.json", "test.json"):
        (folder / name).unlink()
    (folder / "data.json").write_text(json.dumps({f"{key}.json": row for key, row in (val | test).items()}))
    (folder / "valListFile.txt").write_text("\r\n".join(f"{key}.json" for key in list(val)[:5]))
    (folder / "testListFile.json").write_text("\n".join(test))
    corpus = Corpus(folder)
    assert corpus.training_split == "train"
    assert [len(corpus.conversations(split)) for split in ("train", "val", "test")] == [31, 5, 36]


TAXI = {"log": [{"text": "A cab", "dialog_act": {"Taxi-Inform": [["none", "none"]]}}, {"text": "Yes"}]}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("hotel_db.json", None, "holds no hotel_db.json"),
        ("hotel_db.json", "[]", "hotel_db.json is empty"),
        ("hotel_db.json", '[{"name": "x"}]', "entry 1 of hotel_db.json has no area"),
        ("val.json", None, "no training or validation dialogues"),
        ("val.json", '{"a": ', "val.json is not valid JSON"),
        ("val.json", "[]", "not in MultiWOZ 2.1's format at its top level"),
        ("val.json", '{"a": {"log": [{}]}}', "format at a/log/0/text"),
        ("val.json", '{"a": {"log": [{"text": "hi"}]}}', "no dialogue acts"),
        ("val.json", json.dumps({"a": TAXI}), "no restaurant or hotel turns"),
        ("train.json.zip", "not a zip", "cannot open"),
    ],
)
def test_bad_data_is_named_with_what_to_get(folder, name, content, cause):
    (folder / name).unlink() if content is None else (folder / name).write_text(content)
    with pytest.raises(CorpusError, match=f"{cause}.*Get MultiWOZ 2.1"):
        training_exchanges(Corpus(folder))


def test_only_our_turns_are_taken_from_a_mixed_dialogue(folder):
    corpus = Corpus(folder)
    mixed = corpus.conversations("val")[0]
    mixed.log[6:6] = [Utterance(**turn) for turn in TAXI["log"]]
    rows = exchanges([mixed], corpus.database)
    assert [" ".join(row.example.tokens) for row in rows] == [
        "booking inform hotel recommend name",
        "booking request day people stay",
        "booking book reference general reqmore",
    ]
    assert " ".join(rows[0].example.observation.words) == "i am after a <price> hotel in the <area>"


def test_gaps_in_the_annotations_are_filled(database):
    turn = Utterance(
        text="Yes , I 'd book Alder House for 3 nights . It needs wifi , but I do n't need parking .",
        dialog_act={"Hotel-Inform": [("Parking", "yes")]},
    )
    message = Labeller(database).label(turn)
    assert message.text == "Yes, I'd book Alder House for 3 nights. It needs wifi, but I don't need parking."
    found = {span.slot: message.words(span) for span in message.spans}
    assert found == {"name": "Alder House", "stay": "3", "internet": "wifi"}
    assert message.acts == ("affirm", "any", "book")
