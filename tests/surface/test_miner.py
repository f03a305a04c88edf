"""The miner on real releases: what it must find and date, and what it must not claim."""

from functools import cache

import pytest

from unstale.ecosystems.package import Package
from unstale.facts.miner import date_changes, mine
from unstale.ladder.rig import Rig
from unstale.surface.live import LiveSource
from unstale.surface.subject import Subject

HTTPX = ("pypi", "httpx", "0.25.2", "0.28.0")
MARSHMALLOW = ("pypi", "marshmallow", "3.25.1", "4.0.0")
WEBSOCKETS = ("pypi", "websockets", "10.4", "14.0")
AXIOS = ("npm", "axios", "0.27.2", "1.1.3")
DOTENV = ("npm", "dotenv", "16.4.5", "17.4.0")
JOSE = ("npm", "jose", "5.10.0", "6.0.0")
TOOLKIT = ("npm", "@reduxjs/toolkit", "1.9.7", "2.0.0")
UUID = ("npm", "uuid", "8.3.2", "10.0.0")


@pytest.fixture(scope="module")
def mined():
    with Rig() as rig:

        @cache
        def window(ecosystem, name, low, high):
            source = LiveSource(rig, rig.ladder(Package(ecosystem, name)))
            return source, mine(source, low, high)

        yield window


@pytest.mark.parametrize(
    ("window", "change_id", "release", "replacement", "note"),
    [
        (HTTPX, "removed:httpx:Client(proxies)", "0.28.0", "httpx:Client(proxy)", "or 'mounts'"),
        (HTTPX, "added:httpx:Client(proxy)", "0.26.0", None, ""),
        (
            MARSHMALLOW,
            "removed:marshmallow.fields:Field.missing",
            "4.0.0",
            "marshmallow.fields:Field.load_default",
            "load_default",
        ),
        (WEBSOCKETS, "reordered:websockets.connection:Connection", "11.0", None, ""),
        (
            WEBSOCKETS,
            "deprecated:websockets.client:ClientConnection",
            "11.0",
            "websockets.client:ClientProtocol",
            "",
        ),
        (JOSE, "removed:jose:KeyLike", "6.0.0", None, ""),
        (UUID, "added:uuid:v7", "10.0.0", None, ""),
    ],
)
def test_found(mined, window, change_id, release, replacement, note):
    change = next(c for c in date_changes(*mined(*window), {change_id}).changes if c.id == change_id)
    assert (str(change.when), change.replacement) == (release, replacement)
    assert note in change.note


@pytest.mark.parametrize(
    ("window", "subject"),
    [
        (AXIOS, "axios:post"),
        (DOTENV, "dotenv:populate(processEnv)"),
        (JOSE, "jose:customFetch"),
        (MARSHMALLOW, "marshmallow:Schema.Meta.fields"),
        (TOOLKIT, "@reduxjs/toolkit/query/react:default"),
        (WEBSOCKETS, "websockets:unix_serve"),
    ],
)
def test_not_claimed(mined, window, subject):
    changes = mined(*window)[1].changes
    assert changes and subject not in {change.subject for change in changes}


def test_typings_alone_make_no_fact(mined):
    assert {change.evidence for change in mined(*UUID)[1].changes} == {"executed"}


def test_a_field_of_another_argument_does_not_keep_an_option_alive():
    signal = Subject.of("execa:execa(signal)")
    with Rig() as rig:
        source = LiveSource(rig, rig.ladder(Package("npm", "execa")))
        assert source.trials("9.0.0", [signal], True)[signal].present is False


def test_the_default_that_node_makes_up_is_not_new(mined):
    found = {change.id for change in mined("npm", "superstruct", "0.15.4", "2.0.2")[1].changes}
    assert "added:superstruct:Failure.explanation" in found and "added:superstruct:default" not in found


def test_a_wrapped_function_that_serves_as_a_method_keeps_its_order(mined):
    found = {change.id for change in mined("pypi", "astroid", "2.11.5", "3.3.5")[1].changes}
    assert "reordered:astroid:Comprehension" in found and "reordered:astroid:For.assigned_stmts" not in found
