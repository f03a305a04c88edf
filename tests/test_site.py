"""The site in headless Chromium, opened from disk and served under a base path."""

import os
import shutil
import threading
from contextlib import chdir
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import sync_playwright
from published import HOSTILE, MODEL, PACKAGE, RELEASES, write_everything

from unstale.advise.window import statements
from unstale.advise.wording import sentence
from unstale.api.publish import publish
from unstale.facts.corpus import Library
from unstale.facts.curated import curated_facts
from unstale.publish.markup import unmarked

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs chromium on PATH")

KINDS_OF_PAGE = (
    "index",
    "search",
    "method",
    "findings",
    "libraries/index",
    "libraries/acme",
    "facts/acme/old-call",
    "models/index",
    "models/scripted",
    "boundaries/quiz",
    "boundaries/quiz/a",
    "batteries/battery",
    "batteries/battery/scripted--a",
    "benchmarks/index",
    "benchmarks/gated",
    "benchmarks/partial",
    "benchmarks/complete",
    "benchmarks/complete/tasks/new-call",
    "benchmarks/complete/cells/new-call--check-1",
    "benchmarks/complete/contexts/placebo",
)
INSPECT = """() => ({
  wide: document.documentElement.scrollWidth > innerWidth,
  ran: "ran" in window,
  titles: document.querySelectorAll("h1").length,
  unnamed: [...document.querySelectorAll("a, input, select, button")]
    .filter((one) => !(one.textContent.trim() || one.ariaLabel || one.labels?.length)).length,
  links: [...document.querySelectorAll("a[href]")]
    .map((a) => new URL(a.getAttribute("href"), location).href),
})"""
SHOWN = """() => Object.fromEntries([...document.querySelectorAll(".fact")]
  .filter((li) => li.checkVisibility())
  .map((li) => [li.querySelector("a").href.match(/([^/]+)\\.html/)[1],
                [...li.querySelectorAll("p")].find((p) => p.checkVisibility()).textContent]))"""


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    write_everything(folder, f" {HOSTILE}{'W' * 80}")
    with chdir(folder):
        assert publish("some/base", corpus="corpus").problems == ()
    return folder


@pytest.fixture(scope="module")
def bases(root):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=root)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield {
            "http": f"http://127.0.0.1:{server.server_port}/some/base",
            "file": (root / "some/base").as_uri(),
        }
        server.shutdown()


@pytest.fixture(scope="module")
def tab():
    flags = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=flags)
        yield browser.new_page(viewport={"width": 360, "height": 740})
        browser.close()


@pytest.fixture
def page(tab, bases):
    """Fails the test on any console message, error, failed request or request to another place."""
    trouble = []
    listeners = {
        "console": lambda message: trouble.append(message.text),
        "pageerror": lambda error: trouble.append(error),
        "response": lambda response: response.status >= 400 and trouble.append(response.url),
        "request": lambda request: (
            request.url.startswith(tuple(bases.values())) or trouble.append(request.url)
        ),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert trouble == []


def test_each_kind_of_page_fits_a_phone_and_its_links_lead_somewhere(page, bases, root):
    links = set()
    for name in KINDS_OF_PAGE:
        page.goto(f"{bases['http']}/{name}.html")
        seen = page.evaluate(INSPECT)
        links.update(link.partition("#")[0].partition("?")[0] for link in seen.pop("links"))
        assert seen == {"wide": False, "ran": False, "titles": 1, "unnamed": 0}, name
    own = [link.removeprefix(f"{bases['http']}/") for link in links if not link.startswith("https://")]
    assert len(own) > 60 and [link for link in own if not (root / "some/base" / link).is_file()] == []


def test_the_filters_show_what_the_advice_would_say(page, bases, root):
    facts = curated_facts(Library.within(root / "corpus", PACKAGE))[0]
    page.goto(f"{bases['file']}/libraries/acme.html")
    assert len(page.evaluate(SHOWN)) == len(facts)
    for model in ("", MODEL):
        page.select_option("#model", model)
        for version in RELEASES:
            page.select_option("#version", version)
            said = statements(facts, version, "2.0.0", habits=False, charged=["new-call"])
            said = said if model else statements(facts, version, None)
            assert page.evaluate(SHOWN) == {s.fact.id: unmarked(sentence(s)) for s in said}, (model, version)
    assert page.is_visible("#nothing")


@pytest.mark.parametrize("scheme", ["file", "http"])
def test_a_filter_lives_in_the_address_and_works_by_keyboard(page, bases, scheme):
    page.goto(f"{bases[scheme]}/libraries/acme.html?model={MODEL}&version=0.0.1")
    assert set(page.evaluate(SHOWN)) == {"new-call", "late-call"}
    assert page.inner_text("#shown").startswith(
        "Nothing is known here of the version 0.0.1. scripted knows up to 2.0.0"
    )
    page.focus("#version")
    page.keyboard.type("1.9")
    assert page.url.endswith(f"?version=1.9.0&model={MODEL}") and set(page.evaluate(SHOWN)) == {"old-call"}
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.url.endswith("acme.html") and len(page.evaluate(SHOWN)) == 5


@pytest.mark.parametrize("scheme", ["file", "http"])
def test_search(page, bases, scheme):
    page.goto(f"{bases[scheme]}/index.html")
    for query, first in [
        ("NEW_CALL", "facts/acme/new-call.html"),
        ("acme", "libraries/acme.html"),
        ("acme 2.0.0 stricter", "facts/acme/strict-parse.html"),
        ("at /app/main.js:3 TypeError: lib.former_old_call is not a function", "facts/acme/old-call.html"),
        ("zebra (", None),
    ]:
        page.fill("#q", query)
        found = page.eval_on_selector_all("#results a", "links => links.map((a) => a.getAttribute('href'))")
        assert found[:1] == [first] * bool(first), query
    assert page.inner_text("#found").startswith("Nothing found")
    page.fill("#q", "onerror late_call")
    page.keyboard.press("Enter")
    page.wait_for_url("**/search.html?q=*")
    assert "<img src=x" in page.inner_text("#results") and not page.evaluate(INSPECT)["ran"]
    page.press("#q", "ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url(f"{bases[scheme]}/facts/acme/late-call.html")


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_text_has_the_contrast_that_wcag_asks_for(page, bases, scheme):
    def luminance(colour):
        digits = colour[1:] if len(colour) == 7 else "".join(digit * 2 for digit in colour[1:])
        parts = (value / 255 for value in bytes.fromhex(digits))
        linear = (p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts)
        return sum(weight * part for weight, part in zip((0.2126, 0.7152, 0.0722), linear, strict=True))

    tones = ("accent", "good", "bad", "warn", "model")
    pairs = [(ink, ground) for ink in ("ink", "soft", *tones) for ground in ("paper", "card", "wash")]
    pairs += [(tone, f"{tone}-wash") for tone in tones]
    page.emulate_media(color_scheme=scheme)
    page.goto(f"{bases['file']}/method.html")
    read = (
        "pairs => pairs.map((p) => p.map((n) => getComputedStyle(document.body).getPropertyValue('--' + n)))"
    )
    colours = [sorted(map(luminance, pair)) for pair in page.evaluate(read, pairs)]
    assert [
        pair for pair, (low, high) in zip(pairs, colours, strict=True) if high + 0.05 < 4.5 * (low + 0.05)
    ] == []
    assert (luminance(page.evaluate(read, [["paper"]])[0][0]) < 0.5) == (scheme == "dark")
