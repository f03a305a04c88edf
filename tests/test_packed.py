import pytest
from msgspec import msgpack

from unstale.base.memo import Memo
from unstale.ecosystems.package import Package
from unstale.facts.corpus import Corpus
from unstale.facts.knowledge import Knowledge
from unstale.surface.packed import PackedIndex, Page, pack

ZOD = Package("npm", "zod")


@pytest.fixture
def knowledge(tmp_path, empty_cache):
    with Knowledge(tmp_path, Corpus(), True, lambda *_: None) as known:
        yield known


@pytest.mark.parametrize(("package", "version"), [(ZOD, "4.6.7"), (Package("pypi", "pydantic"), "2.12.5")])
def test_pages_hold_the_whole_surface(knowledge, package, version):
    index = knowledge.stored(package).index(version)
    packed, pages = pack(index)
    read = []

    def page(number):
        read.append(number)
        return msgpack.decode(msgpack.encode(pages[number]), type=Page)

    paged = PackedIndex(packed, page)
    assert f"{package.name}:" in paged.symbols and len(read) == 1 < len(pages)
    assert dict(paged.symbols) == index.symbols
    assert all(paged.members(path) == index.members(path) for path in index.symbols)
    assert not any(path in paged.symbols for path in ("", "!", "~:", f"{package.name}:nothing"))


def test_a_page_that_the_cache_lost_is_read_again(knowledge, monkeypatch):
    whole, get = knowledge.surface(ZOD, "4.6.7", None, ()), Memo.get
    monkeypatch.setattr(
        Memo, "get", lambda memo, key, shape: None if shape is Page else get(memo, key, shape)
    )
    kept = knowledge.surface(ZOD, "4.6.7", None, ())
    assert isinstance(kept, PackedIndex)
    assert dict(kept.symbols) == whole.symbols and len(list(kept.symbols)) == len(whole.symbols)
