"""A small npm registry and Python index on loopback, for what a real one will not do on demand."""

import base64
import hashlib
import io
import json
import tarfile
import threading
import zipfile
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote


class Registry:
    def __init__(self):
        self.npm, self.pypi, self.files, self.asked = {}, {}, {}, []
        self.authorization, self.status, self.html = None, None, False
        self.headers = {}
        self.cut, self.stalled = set(), set()
        """Paths whose answer breaks off halfway, and paths whose answer then waits for `resume`."""
        self.waiting, self.resume = threading.Event(), threading.Event()
        registry = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                path = unquote(self.path)
                status, kind, body = registry.answer(path, self.headers.get("Authorization"))
                self.send_response(status)
                self.send_header("Content-Type", kind)
                self.send_header("Content-Length", str(len(body)))
                for name, value in registry.headers.items():
                    self.send_header(name, value)
                self.end_headers()
                if self.command == "GET":
                    with suppress(ConnectionError):
                        self.send_body(path, body)

            def send_body(self, path, body):
                self.wfile.write(body[: len(body) // 2])
                if path in registry.stalled:
                    registry.waiting.set()
                    registry.resume.wait()
                if path not in registry.cut:
                    self.wfile.write(body[len(body) // 2 :])

            do_HEAD = do_GET

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.resume.set()
        self.server.shutdown()
        self.server.server_close()

    def answer(self, path, authorization):
        self.asked.append(path)
        name = path.strip("/").removeprefix("simple/")
        if self.status or (self.authorization and authorization != self.authorization):
            return self.status or 401, "text/plain", b"no"
        if path in self.files:
            return 200, "application/octet-stream", self.files[path]
        if name in self.npm:
            return 200, "application/json", json.dumps(self.npm[name]).encode()
        if name in self.pypi and self.html:
            links = "".join(f'<a href="{file["url"]}">{file["filename"]}</a>' for file in self.pypi[name])
            return 200, "text/html", links.encode()
        if name in self.pypi:
            page = {"meta": {"api-version": "1.1"}, "name": name, "files": self.pypi[name]}
            return 200, "application/vnd.pypi.simple.v1+json", json.dumps(page).encode()
        return 404, "text/plain", b"not found"

    def publish_npm(self, name, version, day, files, **manifest):
        manifest = {"name": name, "version": version, "type": "module", "main": "index.js", **manifest}
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w:gz") as tar:
            for path, text in {"package.json": json.dumps(manifest), **files}.items():
                entry = tarfile.TarInfo(f"package/{path}")
                entry.size = len(text.encode())
                tar.addfile(entry, io.BytesIO(text.encode()))
        path = f"/{name}/-/{version}.tgz"
        self.files[path] = data = archive.getvalue()
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(data).digest()).decode()
        document = self.npm.setdefault(name, {"name": name, "versions": {}, "time": {}})
        dist = {"tarball": self.url + path, "integrity": integrity}
        document["versions"][version] = {**manifest, "dist": dist}
        document["time"][version], document["dist-tags"] = f"{day}T12:00:00.000Z", {"latest": version}

    def publish_wheel(self, name, version, day, files, requires=()):
        info, archive = f"{name}-{version}.dist-info", io.BytesIO()
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        files = {
            **files,
            f"{info}/METADATA": metadata + "".join(f"Requires-Dist: {wanted}\n" for wanted in requires),
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        }
        with zipfile.ZipFile(archive, "w") as wheel:
            for path, text in {**files, f"{info}/RECORD": "".join(f"{p},,\n" for p in files)}.items():
                wheel.writestr(path, text)
        filename = f"{name}-{version}-py3-none-any.whl"
        self.files[f"/files/{filename}"] = data = archive.getvalue()
        self.pypi.setdefault(name, []).append(
            {
                "filename": filename,
                "url": f"../../files/{filename}",
                "hashes": {"sha256": hashlib.sha256(data).hexdigest()},
                "upload-time": f"{day}T12:00:00Z",
            }
        )
