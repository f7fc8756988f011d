"""Prints what the real PuppetDB makes of command_cases.py. See `record_commands`."""

import io
import json
import sys
import tarfile
import urllib.request

from rig import PROGRAM, run, scratch_directory
from scripts.query import real_puppetdb
from scripts.store import command_cases


def main() -> None:
    with real_puppetdb.running(scratch_directory()):
        for name, version, payload in command_cases.commands():
            status, text = real_puppetdb.request(
                command_cases.target(name, version, payload["certname"], secondsToWaitForCompletion=60), payload)
            assert status == 200, f"{name} {version}: {text[:1000]}"
        for query in command_cases.QUERIES:
            asked = json.loads(query) if query.startswith("[") else query
            rows = json.loads(real_puppetdb.request("/pdb/query/v4", {"query": asked})[1])
            print(json.dumps(["answer", query, command_cases.in_order(rows)]))
        # With a deactivated node, PuppetDB 7.12 exports nothing and reports no error.
        deletion = {"command": "delete", "version": 1, "payload": {"certname": "gone"}}
        assert real_puppetdb.request("/pdb/admin/v1/cmd", deletion)[0] == 200
        with urllib.request.urlopen(real_puppetdb.PLAIN + "/pdb/admin/v1/archive") as reply:
            packed = reply.read()
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        for member in archive:
            print(json.dumps(["member", member.name, json.load(archive.extractfile(member) or io.BytesIO())]))
    # The tests pack the members anew, so only this reads the very bytes.
    work = scratch_directory()
    (work / "export.tgz").write_bytes(packed)
    print(run([PROGRAM, "store", "import", work / "export.tgz", "--confdir", work, "--vardir", work]).stdout,
          file=sys.stderr)


if __name__ == "__main__":
    main()
