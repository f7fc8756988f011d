"""A Forge on the loopback interface, with the parts of the v3 API that clients read."""

import hashlib
import io
import json
import tarfile
from urllib.parse import parse_qs, unquote, urlencode, urlsplit

from rig.servers import Handler, stand_in

PAGE_SIZE = 2


def archive(members):
    """A .tar.gz from pairs of a name, or a TarInfo, and a text."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, text in members:
            info = name if isinstance(name, tarfile.TarInfo) else tarfile.TarInfo(name)
            info.size = len(text.encode())
            tar.addfile(info, io.BytesIO(text.encode()))
    return buffer.getvalue()


def metadata(slug, version, needs=None):
    return {"name": slug, "version": version, "author": "acme", "license": "MIT", "source": "", "summary": "A module",
            "dependencies": [{"name": name, "version_requirement": wanted} for name, wanted in (needs or {}).items()]}


def manifest(name, message):
    return f"class {name} {{ notify {{ '{name} {message}': }} }}\n"


class Forge:
    def __init__(self, test):
        self.releases = {}
        self.files = {}
        self.requests = []
        self.token = None
        self.failures = []  # Pairs of a status and headers, for the next requests.
        self.reachable = True
        self.redirects = True
        self.url = f"http://127.0.0.1:{stand_in(test, Answering, forge=self).server_port}"

    def publish(self, slug, version, needs=None, extra=()):
        """Returns the release as the API describes it, which a test may alter."""
        full, name = f"{slug}-{version}", slug.split("-")[1]
        data = metadata(slug, version, needs)
        body = archive([(f"{full}/metadata.json", json.dumps(data)),
                        (f"{full}/manifests/init.pp", manifest(name, version)), *extra])
        self.files[f"{full}.tar.gz"] = body
        self.releases[full] = {
            "uri": f"/v3/releases/{full}", "slug": full, "version": version, "metadata": data, "deleted_at": None,
            "module": {"uri": f"/v3/modules/{slug}", "slug": slug, "name": name, "deprecated_at": None},
            "file_uri": f"/v3/files/{full}.tar.gz", "file_size": len(body),
            "file_md5": hashlib.md5(body).hexdigest(), "file_sha256": hashlib.sha256(body).hexdigest()}
        return self.releases[full]

    def releases_of(self, slug):
        return [release for release in self.releases.values() if release["module"]["slug"] == slug]

    def page(self, query):
        """Oldest first, so that a client which stops at one page, or trusts the order, misses the newest."""
        found, offset = self.releases_of(query["module"]), int(query.get("offset", 0))
        following = offset + PAGE_SIZE
        link = "/v3/releases?" + urlencode({**query, "offset": following}) if following < len(found) else None
        return {"pagination": {"limit": PAGE_SIZE, "offset": offset, "next": link, "total": len(found)},
                "results": found[offset:following]}

    def module(self, slug):
        found = self.releases_of(slug)
        return found and {**found[0]["module"], "current_release": found[-1], "releases": found}


class Answering(Handler):
    def do_GET(self):
        forge, url = self.server.forge, urlsplit(self.path)
        if not forge.reachable:
            return
        forge.requests.append(url.path)
        kind, _, name = unquote(url.path).removeprefix("/v3/").partition("/")
        if forge.failures:
            status, headers = forge.failures.pop(0)
            self.answer(status, b"{}", **headers)
        elif forge.token and self.headers["Authorization"] != forge.token:
            self.answer(401, b'{"message": "401 Unauthorized"}')
        elif kind == "files" and forge.redirects:
            self.answer(302, b"", Location=f"{forge.url}/v3/storage/{name}")
        elif kind in ("files", "storage") and name in forge.files:
            self.answer(200, forge.files[name])
        else:
            query = {key: values[0] for key, values in parse_qs(url.query).items()}
            data = forge.module(name) if kind == "modules" else forge.releases.get(name) if name else forge.page(query)
            self.answer(200 if data else 404, json.dumps(data or {"message": "404 Not Found"}).encode())

    def answer(self, status, body, **headers):
        headers["Content-Type"] = "application/json" if body.startswith(b"{") else "application/octet-stream"
        self.reply(status, body, headers)
