"""The Python reader on packages written here, one construct each, with and without running them."""

import json
import os
import shutil
import subprocess
import venv
from importlib import resources
from pathlib import Path
from textwrap import dedent

import msgspec
import pytest

from unstale.surface.symbol import Surface, Trial

SHOP = {
    "shop/__init__.py": """
        import os, sys, threading, time, warnings
        from collections import OrderedDict
        from typing import TYPE_CHECKING
        from helper import Markup
        from . import tools
        from ._core import Base, Client, Loose, Record, Wrapper
        from ._old import Chat, bye, gone, maybe, noted, old, quiet, renamed, search
        try:
            from ._fast import turbo
        except ImportError:
            pass
        if TYPE_CHECKING:
            from ._lazy import Late as Late
        print("{noise", end="")
        sys.stdin.read()
        threading.Thread(target=time.sleep, args=(600,)).start()
        CACHE = OrderedDict()

        def __getattr__(name):
            if name == "Late":
                from ._lazy import Late
                return Late
            if name == "Customer":
                warnings.warn("Customer is deprecated, use Client", DeprecationWarning)
                globals()[name] = Client
                return Client
            if name == "Settings":
                raise ImportError("Settings has been moved to shop_settings")
            raise AttributeError(name)
        """,
    "shop/_core.py": '''
        import dataclasses, functools
        from typing import Optional, TypedDict, overload

        def logged(function):
            @functools.wraps(function)
            def wrapper(*args, **kwargs):
                return function(*args, **kwargs)
            return wrapper

        class Options(TypedDict):
            retries: int

        class _Receipt:
            total: int

        class Base:
            def close(self, __how): ...
            def run(self):
                raise NotImplementedError

        class _Mixin:
            def ping(self):
                return self.peer

        class Client(_Mixin, Base):
            """Talks to the shop. It is slow."""
            def __init__(self, url, /, token=None, *, record: "Record" = None):
                """
        def not_a_function(): pass
                """
                self.token, self.url = token, url
                self.record = record
            @logged
            def get(self, path, *, timeout=1) -> "Optional[_Receipt]": ...
            async def fetch(self, **options: "Unpack[Options]") -> "Self": ...
            def either(self) -> "Record | str": ...
            @overload
            def send(self, *, body): ...
            @overload
            def send(self, *, file): ...
            def send(self, **kwargs): ...

        @dataclasses.dataclass
        class Record:
            key: str

        class Loose:
            def __init__(self, **fields):
                self.__dict__.update(fields)

        class Wrapper:
            def __init__(self, inner):
                self._inner = inner
            def __getattr__(self, name):
                return getattr(self._inner, name)
        ''',
    "shop/_old.py": '''
        import warnings

        def deprecated(*_):
            return lambda function: function
        deprecate_positional_args = deprecated

        def old(x):
            warnings.warn("old is deprecated, use new", DeprecationWarning, stacklevel=2)

        @deprecate_positional_args()
        def maybe(x):
            """Does things.

            Parameters
            ----------
            x : int
                .. deprecated:: 1.0
            """
            if x < 0:
                warnings.warn("a negative x is deprecated", DeprecationWarning)

        def noted():
            """Does things.

            .. deprecated:: 1.2
                Use :func:`new` instead.
            """

        @deprecated("Use search instead.")
        def renamed(): ...

        def search(text, proxies=None, **extra):
            if proxies is not None:
                message = "The 'proxies' argument is deprecated."
                warnings.warn(message, DeprecationWarning)
            if "mode" in extra:
                raise ValueError("invalid option for mode")
            if "regex" in extra:
                raise TypeError("`regex` is removed. Use `pattern`.")

        def _tell(name):
            warnings.warn(f"{name}() is deprecated", DeprecationWarning)

        def quiet(x, warn=_tell):
            warn("quiet")

        def gone():
            raise RuntimeError("gone() was removed, use new()")

        def bye(**extra):
            import os
            os._exit(3)

        class _Removed:
            def __getattr__(self, name):
                raise RuntimeError("Chat is no longer supported")
        Chat = _Removed()
        ''',
    "shop/_fast.py": "import not_installed\ndef turbo(): ...",
    "shop/urls.py": "import collections\nclass URL(collections.namedtuple('URL', 'host')): ...",
    "shop/wire.py": """
        class Notice(Warning): ...
        DeprecationWarning = Notice
        class Protocol:
            def __init__(self, **extra):
                self.extra = extra
        class Socket(Protocol):
            def __init__(self, **options):
                self.options = options
                super().__init__(**self.options)
        def _retried(function):
            def inner(*args, **kwargs):
                return function(*args, **kwargs)
            return inner
        class Server:
            @_retried
            def send(self, data, flags): ...
        def _farewell(name, example):
            return f"{name} is no longer here.{example}"
        def init(*args):
            example = '''
            Socket()
            '''
            raise AttributeError(_farewell("init", example))
        """,
    "shop/notes.py": '''
        import warnings
        def deprecated(value, module, message): ...
        def _deprecation(name):
            raise RuntimeError(f"{name} is deprecated and was removed in 1.0.")
        class Weak: ...
        deprecated(Weak, __name__, "Weak will be removed from shop.notes in 2.0.")
        class Merger:
            def __init__(self):
                _deprecation("Merger")
        def current():
            """Gives the loop.

            .. deprecated:: 1.0
               It is deprecated to call ``current()`` when no loop is running.
            """
        def find():
            """Finds a user.

            .. deprecated:: 1.0
               Looking up users by number.
            """
        def convert_positional_args(function):
            return function
        @convert_positional_args
        def upload(*, path): ...
        class Environment:
            def extend(self, **attributes):
                for key, value in attributes.items():
                    setattr(self, key, value)
        class Index:
            def __new__(cls, data): ...
        def format(text):
            """Formats it.

            .. deprecated:: 1.0
               The ``%n`` directive is deprecated; use ``%N`` instead.
            """
        from typing import TYPE_CHECKING
        if TYPE_CHECKING:
            Alias = int
        def fit(model):
            model.n_features_ = 1
        def make(**extra):
            warnings.warn(f"Node only takes {set(extra)}. See deprecations.html", DeprecationWarning)
        ''',
    "shop/_lazy.py": "class Late: ...",
    "shop/tools.py": "import json\nfrom ._core import Client\ndef connect() -> Client: ...",
    "shop/plots.py": "import not_installed\ndef draw(data, *, color=None): ...",
    "shop/legacy.py": "import warnings\nwarnings.warn('shop.legacy is deprecated', DeprecationWarning)",
    "shop/a_user.py": "import shop.legacy\nfrom shop import Customer\nCustomer",
    "shop/exits.py": "import sys\nsys.exit(1)",
    "shop/crashes.py": "import os\nos._exit(1)\ndef inside(): ...",
    "shop/windows.py": "\ufeffdef crlf(a):\r\n\treturn a\r\n",
    "shop/tests/test_it.py": "",
    "shop/_vendor/six.py": "",
    "shop/__main__.py": "",
}


def install(folder, distribution, files):
    site = next(folder.glob("lib/python3.*/site-packages"))
    record = {f"{distribution}-1.0.dist-info/RECORD": "".join(f"{name},,\n" for name in files)}
    for name, text in {**files, **record}.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_bytes(dedent(text).encode())


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rung")
    if python := os.environ.get("UNSTALE_TEST_PYTHON"):
        subprocess.run([python, "-m", "venv", "--without-pip", folder], check=True)
    else:
        venv.create(folder, symlinks=True)
    shutil.copytree(Path(str(resources.files("unstale.surface.pypi"))) / "reader", folder / "_reader")
    install(folder, "The_Shop", SHOP)
    install(folder, "helper", {"helper.py": "class Markup: ..."})
    install(folder, "cloud_store", {"cloud/store/__init__.py": "def put(): ..."})
    install(folder, "bundle", {})
    install(folder, "trap", {"trap.py": "open('ran', 'w')\ndef safe(): ..."})

    def run(package="the-shop", subjects=None, static=False):
        request = {"package": package, "subjects": subjects, "folder": str(folder) if static else ""}
        (folder / "request.json").write_text(json.dumps(request))
        out = subprocess.check_output([folder / "bin/python", "-m", "_reader"], cwd=folder, timeout=60)
        assert out.isascii() and out.count(b"\n") == 1
        assert not static or not (folder / "ran").exists()
        return msgspec.json.decode(out, type=Surface if subjects is None else dict[str, Trial])

    return run


@pytest.fixture(scope="module")
def surfaces(ask):
    return {static: ask(static=static).symbols for static in (False, True)}


BOTH_WAYS = [
    ("shop:Client", "summary", "Talks to the shop."),
    ("shop:Client", "bases", ("shop:Base",)),
    ("shop:Client.ping", "kind", "function"),
    ("shop:Client.url", "kind", "value"),
    ("shop:Client.record", "gives", ("shop:Record",)),
    ("shop:Client.get", "gives", ("#_Receipt",)),
    ("shop:Client.get", "asynchronous", False),
    ("shop:Client.fetch", "gives", ("shop:Client",)),
    ("shop:Client.fetch", "asynchronous", True),
    ("shop:Client.either", "gives", ()),
    ("#_Receipt.total", "kind", "value"),
    ("shop:Record.key", "kind", "value"),
    ("shop:tools", "target", "shop.tools:"),
    ("shop:Markup", "kind", "class"),
    ("shop:Late", "declared_public", True),
    ("shop:", "open", True),
    ("shop:Loose", "open", True),
    ("shop:Wrapper", "open", True),
    ("shop:Client", "open", False),
    ("shop:old", "deprecated", "old is deprecated, use new"),
    ("shop:renamed", "deprecated", "Use search instead."),
    ("shop:noted", "deprecated", "Use `new` instead."),
    ("shop:maybe", "deprecated", None),
    ("shop.notes:", "deprecated", None),
    ("shop.notes:Index", "open", True),
    ("shop.notes:format", "deprecated", None),
    ("shop.notes:Environment", "open", True),
    ("shop.notes:current", "deprecated", None),
    ("shop.notes:find", "deprecated", None),
    ("shop:search", "deprecated", None),
    ("shop.legacy:", "deprecated", "shop.legacy is deprecated"),
    ("shop.a_user:", "deprecated", None),
    ("shop:gone", "throws", "RuntimeError: gone() was removed, use new()"),
    ("shop:Base.run", "throws", None),
    ("shop.plots:draw", "ran", False),
    ("shop.crashes:inside", "ran", False),
    ("shop.windows:crlf", "kind", "function"),
]


@pytest.mark.parametrize(("path", "field", "expected"), BOTH_WAYS)
def test_running_and_reading_agree(surfaces, path, field, expected):
    assert [getattr(symbols[path], field) for symbols in surfaces.values()] == [expected] * 2


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("shop:Client", ["url position required", "token either", "record keyword"]),
        ("shop:Client.get", ["path either required", "timeout keyword"]),
        ("shop:Base.close", ["__how position required"]),
        ("shop:Client.fetch", ["retries keyword"]),
        ("shop.notes:upload", ["...more position", "path keyword required"]),
        ("shop:Client.send", ["body keyword", "file keyword"]),
        ("shop:search", ["text either required", "proxies either deprecated"]),
    ],
)
def test_parameters(surfaces, path, expected):
    for symbols in surfaces.values():
        assert expected == [
            f"{p.name} {p.passed}{' required' * p.required}{' deprecated' * bool(p.deprecated)}"
            for p in symbols[path].parameters
        ]


def test_what_is_not_api_is_left_out(surfaces):
    unwanted = {"shop:os", "shop:OrderedDict", "shop:Settings", "shop.tools:json", "shop.tools:Client"}
    unwanted |= {"shop._core:", "shop.tests.test_it:", "shop._vendor.six:", "shop.__main__:", "helper:"}
    unwanted |= {"shop:Client.not_a_function", "shop:Client.peer"}
    assert [unwanted & set(symbols) for symbols in surfaces.values()] == [set(), set()]


def test_a_shadowed_builtin_is_no_export(surfaces):
    assert "shop.wire:Notice" in surfaces[False] and "shop.wire:DeprecationWarning" not in surfaces[False]


def test_what_a_helper_hides_is_seen(surfaces):
    symbols = surfaces[False]
    parameters = symbols["shop.wire:Server.send"].parameters
    assert [(p.name, p.passed) for p in parameters] == [("data", "either"), ("flags", "either")]
    assert symbols["shop.wire:init"].throws == "AttributeError: init is no longer here. Socket()"


def test_a_keyword_has_its_own_deprecation(ask):
    trials = ask(subjects=["shop:search(proxies)", "shop:search(text)"])
    assert trials["shop:search(proxies)"].symbol.deprecated == "The 'proxies' argument is deprecated."
    assert (
        trials["shop:search(proxies)"].symbol.warns and trials["shop:search(text)"].symbol.deprecated is None
    )


def test_a_call_tells_a_stub_from_a_warning_and_a_mention_from_a_deprecation(ask):
    trials = ask(subjects=["shop.notes:Merger", "shop.notes:make(parent)"])
    assert "was removed in 1.0" in trials["shop.notes:Merger"].symbol.throws
    assert trials["shop.notes:make(parent)"].symbol.deprecated is None


def test_what_other_code_or_a_type_checker_supplies_is_not_simply_absent(ask):
    trials = ask(
        subjects=["shop:Record.n_features_", "shop:Record.n_other_", "shop.notes:Alias", "shop.notes:No"]
    )
    assert [(trial.present, trial.accepted) for _, trial in sorted(trials.items())] == [
        (False, True),
        (False, False),
        (None, False),
        (False, False),
    ]


def test_what_only_running_shows(surfaces):
    symbols = surfaces[False]
    assert (symbols["shop:Customer"].target, symbols["shop:Customer"].warns) == ("shop:Client", True)
    assert symbols["shop:Client"].deprecated is None
    assert symbols["shop:Chat"].throws == "RuntimeError: Chat is no longer supported"
    assert symbols["shop.urls:URL"].bases == ("#tuple",) and "shop.urls:URL.host" in symbols
    assert symbols["shop:Late"].ran and symbols["shop.legacy:"].warns


def test_roots(ask):
    assert ask("cloud-store").roots == ("cloud.store",)
    assert ask("bundle") == Surface({})


def test_with_no_sandbox_nothing_is_run(ask):
    assert not ask("trap", static=True).symbols["trap:safe"].ran
    assert ask("trap", ["trap:safe(x)"], static=True)["trap:safe(x)"].present is False


TRIALS = {
    # subject: (when run, when only read)
    "shop:Client": (True, True),
    "shop:Late": (True, True),
    "shop:plots": (None, True),
    "shop:nothing": (False, None),
    "shop:Settings": (False, None),
    "shop:turbo": (None, True),
    "shop.tools:nothing": (False, False),
    "shop.tools:nothing.deeper": (False, False),
    "shop.nothing:name": (False, False),
    "shop.plots:draw": (True, True),
    "shop.plots:nothing": (False, False),
    "shop.exits:name": (False, False),
    "shop.crashes:inside": (True, True),
    "shop:Client.close": (True, True),
    "shop:Client.token": (True, True),
    "shop:Client.peer": (None, None),
    "shop:Client.nothing": (False, False),
    "shop:Client.record.key": (None, None),
    "shop:Record.key": (True, True),
    "shop:Loose.anything": (None, None),
    "shop:Wrapper.anything": (None, None),
    "shop:Client(token)": (True, True),
    "shop:Client(url)": (False, False),
    "shop:Client.get(nothing)": (False, None),
    "shop:Record(nothing)": (False, None),
    "shop:search(regex)": (False, None),
    "shop:search(mode)": (None, None),
    "shop:search(pattern)": (None, None),
    "shop.wire:Socket.extra": (True, True),
    "shop.wire:Protocol(lifespan)": (False, False),
    "shop.wire:Socket(lifespan)": (None, None),
    "shop:bye(anything)": (None, None),
    "not a subject": (None, None),
}


@pytest.mark.parametrize("static", [False, True])
def test_a_subject_is_absent_only_where_that_is_certain(ask, static):
    trials = ask(subjects=list(TRIALS), static=static)
    assert {subject: trial.present for subject, trial in trials.items()} == {
        subject: expected[static] for subject, expected in TRIALS.items()
    }
    assert trials["shop:Client"].ran is not static


def test_trials_keep_errors_and_warnings_whatever_was_imported_first(ask):
    warning = ["shop.legacy:", "shop:Customer", "shop:old", "shop:quiet"]
    trials = ask(
        subjects=["shop.a_user:", *warning, "shop:noted", "shop:maybe", "shop:Settings", "shop:search(regex)"]
    )
    assert [subject for subject, trial in trials.items() if trial.symbol and trial.symbol.warns] == warning
    assert trials["shop:Settings"].error == "ImportError: Settings has been moved to shop_settings"
    assert trials["shop:search(regex)"].error == "TypeError: `regex` is removed. Use `pattern`."
