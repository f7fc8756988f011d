"""10,000 catalogs for 50 clients, while workers are killed and code is deployed."""

import itertools
import os
import random
import re
import secrets
import signal
import statistics
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from server_rig import ServerTest, children, deploy, make_repository

CLIENTS = 50
CATALOGS = int(os.environ.get("SOAK_CATALOGS", 10000))
NAMES = [f"n{number}.example.com" for number in range(CLIENTS)]


def code_of(version):
    """A node's secrets pass through Hiera, facts, `$trusted`, a template and Ruby that changes its argument."""
    return {
        "hiera.yaml": "{version: 5, hierarchy: [{name: all, paths: ['%{trusted.certname}.yaml', common.yaml]}]}",
        "data/common.yaml": f"{{list: [], version: {version}}}",
        **{f"data/{name}.yaml": f"secret: secret-of-{name}" for name in NAMES},
        "modules/m/templates/t.erb": f"{version} <%= @trusted['certname'] %> <%= @facts['nonce'] %> <%= @secret %>",
        "modules/m/lib/puppet/functions/m/add.rb":
            f"Puppet::Functions.create_function(:'m::add') {{ "
            f"def add(list, item) = (list << item).unshift('{version}') }}",
        "manifests/site.pp": f"""
            $secret = lookup('secret')
            notify {{ [template('m/t.erb'), m::add(lookup('list'), $facts['nonce']).join(' '),
                      "${{lookup('version')}} {version}"]: }}
            Integer[1, 100].each |$n| {{ file {{ "/srv/${{facts['nonce']}}/${{n}}": content => $secret }} }}""",
    }


def resident_mebibytes(pid):
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    except OSError:
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20 + sum(map(resident_mebibytes, children(pid)))


class Soak(ServerTest):
    def keep_asking(self, client):
        connection = client.connect()
        for turn in itertools.count():
            if next(self.tickets) >= CATALOGS:
                return connection.close()
            if turn % 10 == 9:
                connection.close()
            nonce, oldest = secrets.token_hex(8), self.deployed
            answer = client.catalog(facts={"nonce": nonce}, over=connection)
            self.answered += 1
            if answer.status != 200:
                self.failures.append(answer)
                continue
            notices = answer.notices
            version = notices[0].split()[0]
            self.assertGreaterEqual(int(version), oldest)
            self.assertEqual(notices, [f"{version} {client.name} {nonce} secret-of-{client.name}",
                                       f"{version} {nonce}", f"{version} {version}"])
            self.assertEqual(answer.data["name"], client.name)
            self.assertEqual(set(re.findall(r"n\d+\.example\.com", answer.text)), {client.name})
            self.assertEqual(set(re.findall(r"/srv/(\w+)/", answer.text)), {nonce})

    def disturb(self, site):
        """The last two fifths are left in peace, so that a leak has the time to show."""
        for step in range(1, 61):
            while self.answered < step * CATALOGS // 100:
                if self.finished.wait(0.01):
                    return
            if step % 5 == 0:
                deploy(site, code_of(self.deployed + 1))
                self.deployed += 1
            elif workers := site.workers():
                try:
                    os.kill(random.choice(workers), signal.SIGKILL)
                    self.kills += 1
                except ProcessLookupError:
                    pass

    def test_soak(self):
        site = self.new_site()
        make_repository(site, code_of(0))
        site.start()
        clients = [site.enrol(name) for name in NAMES]
        self.tickets, self.finished = itertools.count(), threading.Event()
        self.answered, self.deployed, self.kills, self.failures = 0, 0, 0, []
        memory, start = [[] for _ in range(10)], time.monotonic()
        with ThreadPoolExecutor(CLIENTS + 1) as pool:
            disturber = pool.submit(self.disturb, site)
            askers = [pool.submit(self.keep_asking, client) for client in clients]
            while not all(asker.done() for asker in askers):
                memory[min(9, self.answered * 10 // CATALOGS)].append(resident_mebibytes(site.process.pid))
                time.sleep(0.05)
            self.finished.set()
            for task in (*askers, disturber):
                task.result()
        tenths = [round(statistics.median(samples)) for samples in memory]
        print(f"\n{CATALOGS} catalogs in {time.monotonic() - start:.0f} s; {self.deployed} deploys; "
              f"{self.kills} workers killed; {len(self.failures)} requests failed\nresident MiB by tenth: {tenths}")
        self.assertEqual(self.deployed, 12)
        self.assertTrue(0 < len(self.failures) <= self.kills)
        for failure in self.failures:
            self.expect(failure, 500, "crashed")
        self.assertLess(tenths[9], 1.1 * max(tenths[1:7]))
        self.assertLess(tenths[9], 1.1 * tenths[7])


unittest.main()
