"""10,000 catalogs for 50 clients, while workers are killed and code is deployed; then whole runs of our agent, Puppet's
and `apply`, while code is deployed and the clock jumps."""
# needs: throwaway puppet faketime

import itertools
import os
import random
import re
import signal
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

from rig import SEED, children, fake_clock, wait_for
from scripts.server.fixtures import ServerTest, deploy, make_repository
from scripts.server.versioned_runs import RESULTS, Machine, drop_own_files, versioned_code

CLIENTS = 50
CATALOGS = int(os.environ.get("SOAK_CATALOGS", 10000))
RUNS = int(os.environ.get("SOAK_RUNS", 12))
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
        connection, chance = client.connect(), random.Random(f"{SEED} {client.name}")
        for turn in itertools.count():
            if next(self.tickets) >= CATALOGS:
                return connection.close()
            if turn % 10 == 9:
                connection.close()
            nonce, oldest = chance.randbytes(8).hex(), self.deployed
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
        chance = random.Random(SEED)
        for step in range(1, 61):
            while self.answered < step * CATALOGS // 100:
                if self.finished.wait(0.01):
                    return
            if step % 5 == 0:
                deploy(site, code_of(self.deployed + 1))
                self.deployed += 1
            elif workers := site.workers():
                try:
                    os.kill(chance.choice(workers), signal.SIGKILL)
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


class WholeRuns(ServerTest):
    """Each machine makes RUNS runs. Every other one is held at each step until a deploy has come; the rest race."""

    # Certificates are valid from a day before they were made.
    JUMPS = ("+8d", "+0", "-12h", "+400d", "+0")

    def keep_running(self, machine, enrolled):
        for turn in range(RUNS):
            oldest, steps = self.deployed, () if turn % 2 else ("facts", "applying")[machine.kind == "apply":]
            machine.start(hold=steps)
            for step in steps:
                machine.reach(step)
                enrolled.set()
                # The next may have begun already.
                wanted = self.deployed + 2
                wait_for(lambda: self.deployed >= wanted, "a deploy")
                machine.release(step)
            self.assertEqual(machine.finish(), 2, machine.output)
            self.assertEqual(set(machine.results()), RESULTS, machine.output)
            self.assertEqual(len(machine.versions()), 1, machine.results())
            self.assertGreaterEqual(min(machine.versions()), oldest)
            self.finished_runs.append(min(machine.versions()) < self.deployed)

    def set_clock(self, site, offset):
        site.write("clock.new", offset).rename(site.path("clock"))

    def test_no_run_sees_two_versions(self):
        site, chance = self.new_site(), random.Random(SEED)
        self.deployed, self.finished_runs = 0, []
        self.set_clock(site, "+0")
        clock = fake_clock(FAKETIME_TIMESTAMP_FILE=site.path("clock"), FAKETIME_NO_CACHE=1)
        self.enterContext(mock.patch.dict(os.environ, clock))
        make_repository(site, versioned_code(0))
        site.start()
        machines = [Machine(site, f"{kind}{number}.example.com", kind)
                    for kind, count in (("ours", 2), ("puppet", 2), ("apply", 1)) for number in range(count)]
        enrolled, jumps = [threading.Event() for _ in machines], 0
        with ThreadPoolExecutor(len(machines)) as pool:
            tasks = [pool.submit(self.keep_running, *pair) for pair in zip(machines, enrolled)]
            while not all(task.done() for task in tasks):
                # At uneven intervals, and leaving most of the processors to the runs.
                time.sleep(chance.uniform(0.5, 3) * max(1, os.getloadavg()[0] / os.cpu_count()))
                # A certificate that was signed in the future would be no good to its agent.
                if all(event.is_set() for event in enrolled):
                    self.set_clock(site, self.JUMPS[jumps % len(self.JUMPS)])
                    jumps += 1
                drop_own_files(site)
                deploy(site, versioned_code(self.deployed + 1))
                self.deployed += 1
            for task in tasks:
                task.result()
        print(f"\n{len(self.finished_runs)} runs, {sum(self.finished_runs)} of them overtaken; "
              f"{self.deployed} deploys; {jumps} clock jumps")
        self.assertGreater(jumps, 0)
        deploy(site, versioned_code(self.deployed + 1))
        self.assertEqual(list(site.path("code").glob("**/kept-1")), [])
