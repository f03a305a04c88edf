"""Everything that running snippets needs for one command: registries, the cache, a sandbox, threads."""

import platform
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self, TypeVar

from unstale.base.digest import digest
from unstale.base.errors import NOT_CACHED, BadInput, Unfinished, UnstaleError
from unstale.base.memo import Memo
from unstale.base.once import Once, once
from unstale.base.places import cache_dir, cache_limit, cores
from unstale.base.progress import Progress, silent
from unstale.ecosystems.companions import parse_companion
from unstale.ecosystems.package import Ecosystem, Package
from unstale.ecosystems.release import Ladder, Release
from unstale.ecosystems.toolchain import CannotInstall, Companion, Order, Toolchain, toolchain
from unstale.ecosystems.versions import satisfies
from unstale.ladder.bytecode import Compiler
from unstale.ladder.errand import Errand
from unstale.ladder.snippet import Snippet
from unstale.ladder.stage import Stage, stage_snippet
from unstale.ladder.store import Rung, RungRecord, RungStore
from unstale.sandbox.job import Finished, Job, Stopped
from unstale.sandbox.selftest import NoSandbox, choose_backend
from unstale.sandbox.supervise import run_unconfined, scratch_folder, supervise

T = TypeVar("T")
R = TypeVar("R")

_LISTING_SECONDS = 3600
_MEMO_SHARE = 10


class Rig:
    """Use it in a `with` block: leaving the block stops whatever still runs."""

    def __init__(
        self, project: Path | None = None, offline: bool = False, progress: Progress = silent
    ) -> None:
        self.offline, self.progress = offline, progress
        self._cache, self._limit = cache_dir(), cache_limit()
        self.memo = Memo(self._cache)
        self.store = RungStore(self._cache, self._limit - self._limit // _MEMO_SHARE)
        self.backend = once(choose_backend)
        self._confines = once(self._has_backend)
        self._project = (project or Path.cwd()).resolve()
        self._toolchains: Once[Ecosystem, Toolchain] = Once()
        self._ladders: Once[tuple[Package, bool], Ladder] = Once()
        self._compiler = Compiler()
        self._failed: dict[str, CannotInstall] = {}
        self._cancelled = threading.Event()
        # Installs mostly wait for the network; snippets are timed, so each gets a core.
        self._threads = max(2 * cores(), 6)
        self._installing, self._running = threading.Semaphore(self._threads), threading.Semaphore(cores())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cancelled.set()
        if self.memo.size() > self._limit // _MEMO_SHARE:
            self.memo.shrink(self._limit // _MEMO_SHARE)
        self.memo.close()

    def toolchain(self, ecosystem: Ecosystem) -> Toolchain:
        return self._toolchains.get(
            ecosystem, lambda: toolchain(ecosystem, self._project, self._cache / "tools")
        )

    def prepare(self, ecosystem: Ecosystem) -> None:
        """Lets the installer be fetched while releases are listed. An error is met again by the install."""

        def fetch() -> None:
            with suppress(UnstaleError, OSError):
                self.toolchain(ecosystem).prepare()

        if not self.offline:
            threading.Thread(target=fetch, daemon=True).start()

    def ladder(self, package: Package, *needed: str | None) -> Ladder:
        """The registry's list, at most an hour old, and newer if a `needed` version is not in it."""
        ladder = self._ladders.get((package, False), lambda: self._list(package, _LISTING_SECONDS))
        if all(ladder.find(version) for version in needed if version) or self.offline:
            return ladder
        return self._ladders.get((package, True), lambda: self._list(package, 0))

    def order(self, package: Package, release: Release, specs: Sequence[str] = ()) -> Order:
        """Dependencies are as of the day after the release, or after its youngest companion came out."""
        companions = sorted({parse_companion(package.ecosystem, spec, release.version) for spec in specs})
        times = [release.time, *(self._first_time(companion) for companion in companions)]
        newest = max(datetime.fromisoformat(time) for time in times if time) if release.time else None
        return Order(package, release, tuple(companions), newest and newest + timedelta(days=1))

    def key(self, order: Order) -> str:
        """Names a rung by all that decides its content."""
        package, release, chain = order.package, order.release, self.toolchain(order.package.ecosystem)
        built_for = (platform.system(), platform.machine(), package.ecosystem == "pypi" and chain.runtime())
        content = digest(
            package, release.digest, chain.registry(package), order.companions, order.as_of, built_for
        )
        return f"{package.slug[:60]}-{release.version[:40]}-{content[:16]}"

    @contextmanager
    def rung(self, order: Order) -> Iterator[Rung]:
        key = self.key(order)

        def install(folder: Path) -> RungRecord:
            if self.offline:
                raise CannotInstall(f"it is {NOT_CACHED}, and --offline was given")
            with self._installing:
                self.go_on()
                if key in self._failed:
                    raise self._failed[key]
                try:
                    installed = self.toolchain(order.package.ecosystem).install(
                        order, folder, self.store.downloads
                    )
                except CannotInstall as failure:
                    self._failed[key] = failure
                    raise
            return RungRecord(str(order.package), order.release.version, installed)

        with self.store.use(key, install) as rung:
            yield rung

    def send(self, errand: Errand[R]) -> R:
        """Does it here. A cluster's rig has a worker do it."""
        return errand.do(self)

    def confines(self) -> bool:
        """Whether a sandbox holds here."""
        return self._confines()

    def run(self, snippet: Snippet, order: Order) -> Finished | Stopped:
        """One snippet, alone in a fresh process. Its output names no folder of this machine."""
        backend, chain = self.backend(), self.toolchain(order.package.ecosystem)
        with self._staged(snippet, order) as (rung, stage):
            launch = chain.launch(stage.command, rung.folder, rung.record.installed, stage.scratch)
            readable, env = (*launch.readable, *stage.folders.values()), {**launch.env, **stage.env}
            with self.store.warmth(order.package, stage.scratch) if snippet.warm else nullcontext() as warm:
                if warm:
                    readable, env = (*readable, warm), {**env, "UNSTALE_WARM": str(warm)}
                job = Job(launch.command, stage.scratch, readable, env, snippet.limits)
                return stage.portable(supervise(backend, job, self._cancelled))

    def run_own_code(self, snippet: Snippet, order: Order) -> Finished | Stopped:
        """With no sandbox, for a program of ours that only reads the rung's files."""
        with self._staged(snippet, order) as (_, stage):
            command = (*self.toolchain(order.package.ecosystem).bare_runtime(), *stage.command[1:])
            return stage.portable(run_unconfined(Job(command, stage.scratch, limits=snippet.limits)))

    @contextmanager
    def _staged(self, snippet: Snippet, order: Order) -> Iterator[tuple[Rung, Stage]]:
        with ExitStack() as stack:
            rung = stack.enter_context(self.rung(order))
            folders = {"<rung>": rung.folder}
            if snippet.tool:
                package, version = snippet.tool
                tool = self.order(package, self.ladder(package, version).release(version))
                folders["<tool>"] = stack.enter_context(self.rung(tool)).folder
            if not snippet.warm and not snippet.tool:
                self._compiler.before_run(rung)
            stack.enter_context(self._running)
            self.go_on()
            scratch = stack.enter_context(scratch_folder(self.store.temporary()))
            yield rung, stage_snippet(snippet, scratch, folders)
        self.go_on()

    def _has_backend(self) -> bool:
        try:
            self.backend()
        except NoSandbox:
            return False
        return True

    def capacity(self) -> int:
        """How many errands can be under way at once."""
        return self._threads

    def each_package(self, work: Callable[[T], R], items: Sequence[T]) -> list[R]:
        """In turn: one package fills one machine, and its rungs stay in the cache until it is done."""
        return [work(item) for item in items]

    def each(
        self, work: Callable[[T], R], items: Sequence[T], label: str | None = None, at_once: int = 0
    ) -> list[R]:
        """`work` on every item in parallel, with the results in order. An error stops the rest."""
        if not items:
            return []
        pool = ThreadPoolExecutor(at_once or self._threads)
        try:
            futures = [pool.submit(work, item) for item in items]
            for done, future in enumerate(as_completed(futures), 1):
                future.result()
                if label:
                    self.progress(label, done, len(items))
            return [future.result() for future in futures]
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def go_on(self) -> None:
        """Raises if no more work can be done."""
        if self._cancelled.is_set():
            raise Unfinished("The command was cancelled.")

    def _list(self, package: Package, max_age: float) -> Ladder:
        chain = self.toolchain(package.ecosystem)
        key = digest("ladder", package, chain.registry(package))
        if cached := self.memo.get(key, Ladder, float("inf") if self.offline else max_age):
            return cached
        if self.offline:
            raise Unfinished(f"The releases of {package} are {NOT_CACHED}. Run this once without --offline.")
        ladder = Ladder.of(package, chain.releases(package))
        if not ladder.releases and not ladder.previews:
            raise BadInput(f"Your registry lists no release of {package}.")
        self.memo.put(key, ladder)
        return ladder

    def _first_time(self, companion: Companion) -> str | None:
        ecosystem, ladder = companion.package.ecosystem, self.ladder(companion.package)
        fitting = (r for r in ladder.releases if r.time and satisfies(ecosystem, r.version, companion.range))
        return min((release.time or "" for release in fitting), default=None)
