"""Commands that are stopped while they wait on a registry, or that meet a failed download while mining."""

import signal

import psutil
import pytest

WHEEL = "/files/acme-{}-py3-none-any.whl"


@pytest.fixture(autouse=True)
def project(registry, write, empty_cache, monkeypatch):
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    for minor, code in enumerate(["def old_thing(): ...", "def old_thing(): ...", "", ""]):
        registry.publish_wheel(
            "acme", f"1.{minor}", f"2025-0{minor + 1}-01", {"acme.py": f"kept = 1\n{code}"}
        )
    write("requirements.txt", "acme==1.3\n")
    write("a.py", "from acme import old_thing")


@pytest.mark.parametrize(
    ("stalled", "sent"), [(WHEEL.format("1.3"), signal.SIGTERM), ("/simple/other/", signal.SIGINT)]
)
def test_a_signal_ends_it_and_its_installers_while_the_registry_stalls(spawn, registry, write, stalled, sent):
    write("requirements.txt", "acme==1.3\nother==1")
    registry.stalled.add(stalled)
    with spawn(
        "sync", "--since", "2025-02-15", preexec_fn=lambda: signal.signal(sent, signal.SIG_DFL)
    ) as process:
        assert registry.waiting.wait(120)
        children = psutil.Process(process.pid).children()
        process.send_signal(sent)
        try:
            _, err = process.communicate(timeout=25)
        finally:
            process.kill()
    assert process.returncode == 130 and "Traceback" not in err
    assert not psutil.wait_procs(children, 25)[1]


@pytest.mark.parametrize("cut", ["1.1", "1.2"], ids=["the boundary", "the release with the change"])
def test_a_cut_download_leaves_no_mark_on_what_the_next_sync_writes(unstale, registry, tmp_path, cut):
    registry.cut.add(WHEEL.format(cut))
    unstale("sync", "--since", "2025-02-15")
    registry.cut.clear()
    assert unstale("sync", "--since", "2025-02-15").status == 0
    assert '"boundary": "1.1"' in (tmp_path / ".unstale/pypi/acme@1.3.json").read_text()
    assert "(1.2)" in (tmp_path / "AGENTS.md").read_text()
