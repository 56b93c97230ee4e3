import pytest

from policy.research.multiwoz.assistant import load
from policy.research.multiwoz.corpus import Corpus
from tests.policy.research.multiwoz.small_corpus import small_model, write_corpus


@pytest.fixture(scope="session")
def database(tmp_path_factory):
    return Corpus(write_corpus(tmp_path_factory.mktemp("corpus"))).database


@pytest.fixture(scope="session")
def assistant(tmp_path_factory):
    corpus, model = small_model(tmp_path_factory)
    return load(model, corpus)
