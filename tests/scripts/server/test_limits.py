"""What goes wrong costs only the request that it belongs to."""
# needs: throwaway

import http.client
import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor

from rig import SANITIZED, TIMEOUT, children, wait_for
from scripts.server.fixtures import ServerTest, process_name

A = "a.example.com"
MISBEHAVING = {
    "modules/m/lib/puppet/functions/misbehave.rb": """
        Puppet::Functions.create_function(:misbehave) do
          def misbehave(how, gate)
            case how
            when 'crash' then Process.kill('KILL', Process.pid)
            when 'exit' then exit!(3)
            when 'hang' then sleep
            when 'babble'
              socket = Dir.glob('/proc/self/fd/*').map { |link| File.basename(link).to_i }
                          .find { |fd| fd > 2 && File.socket?("/proc/self/fd/#{fd}") }
              IO.for_fd(socket, autoclose: false).syswrite("\\0\\xFF\\xFF\\xFF\\xFF") && sleep
            when 'run' then system('sleep', '600')
            when 'swell' then (1..60).map { sleep 0.02; 'x' * 10_000_000 } && sleep
            when 'leak' then ($leaked ||= []) << 'x' * 1_000_000
            when 'wait'
              File.write("#{gate}.#{Process.pid}", '')
              sleep 0.01 until File.exist?(gate)
            end
            nil
          end
        end""",
    "manifests/site.pp": "if $facts['how'] { misbehave($facts['how'], $facts['gate']) } notify { 'done': }",
    "modules/m/files/f": "contents",
}


class Limits(ServerTest):
    def start(self, **settings):
        self.site = self.new_site(**settings)
        self.site.code(MISBEHAVING)
        self.node = self.site.start().enrol(A)
        self.site.path("gates").mkdir()
        self.site.path("gates").chmod(0o777)
        self.gate = self.site.path("gates/gate")
        self.pool = ThreadPoolExecutor(8)
        self.addCleanup(self.pool.shutdown)
        self.addCleanup(self.gate.touch)

    def misbehave(self, how):
        return self.node.catalog(facts={"how": how, "gate": str(self.gate)})

    def hold_a_compile(self):
        """It ends when the gate is touched."""
        held = self.pool.submit(self.misbehave, "wait")
        wait_for(lambda: list(self.gate.parent.glob("gate.*")), "the compile to begin")
        return held

    def await_end(self, stream):
        """The server hangs up, whatever it sends first."""
        stream.settimeout(TIMEOUT)
        try:
            while stream.recv(1 << 16):
                pass
        except ConnectionError:
            pass
        stream.close()

    def test_a_crash_or_too_much_memory_fails_one_request(self):
        self.start(compile_memory_limit=200)
        bystander = self.hold_a_compile()
        self.expect(self.misbehave("crash"), 500, "crashed")
        self.expect(self.misbehave("exit"), 500, "crashed")
        self.expect(self.misbehave("swell"), 500, "compile_memory_limit, 200 MiB")
        self.assertEqual(self.node.catalog().notices, ["done"])
        self.gate.touch()
        self.assertEqual(bystander.result().notices, ["done"])
        self.assertEqual([self.node.metric(f'bunraku_worker_failures_total{{cause="{cause}"}}')
                          for cause in ("crash", "memory")], [2, 1])
        self.assertIn("exited with status 3", self.site.log)

    def test_a_worker_that_announces_too_large_a_reply_is_killed(self):
        self.start()
        self.expect(self.misbehave("babble"), 500, "was killed: a message between two processes has 4294967295 bytes")
        wait_for(lambda: not self.site.workers(), "the worker to end")
        self.assertEqual(self.node.catalog().notices, ["done"])

    def test_a_hang_is_ended_with_the_programs_that_it_runs(self):
        self.start(compile_timeout=6)
        hung = [self.pool.submit(self.misbehave, how) for how in ("hang", "run")]
        sleeper, = wait_for(lambda: [child for worker in self.site.workers() for child in children(worker)],
                            "the program")
        self.assertEqual(self.node.catalog().notices, ["done"])
        for request in hung:
            self.expect(request.result(), 500, "compile_timeout")
        wait_for(lambda: not process_name(sleeper), "the program to end")
        self.assertEqual(self.node.catalog().notices, ["done"])

    def test_the_death_of_an_idle_worker_or_the_fork_server_fails_nothing(self):
        self.start()
        for _ in range(3):
            self.assertEqual(self.node.catalog().notices, ["done"])
            for worker in self.site.workers():
                os.kill(worker, signal.SIGKILL)
        os.kill(children(self.site.process.pid)[0], signal.SIGKILL)
        wait_for(lambda: "Restarting" in self.site.log, "the restart")
        self.assertEqual(self.node.catalog().notices, ["done"])

    def test_a_worker_that_leaks_is_replaced(self):
        self.start()
        connection = self.node.connect()
        for _ in range(300 if SANITIZED else 60):  # A quarter of a sanitized worker is more.
            self.expect(self.node.catalog(facts={"how": "leak", "gate": ""}, over=connection), 200)
        connection.close()
        self.assertGreater(self.node.metric('bunraku_worker_starts_total{lane="compile"}'), 1)

    def test_overload_queues_and_then_postpones(self):
        self.start(server_workers=1, server_queue_limit=2)
        self.site.code({"manifests/site.pp": "notify { 'elsewhere': }"}, "other")
        accepted = [self.hold_a_compile(), self.pool.submit(self.node.catalog), self.pool.submit(self.node.catalog)]
        wait_for(lambda: self.node.metric('bunraku_queued_requests{lane="compile"}') == 2, "the queue to fill")
        self.assertGreater(int(self.expect(self.node.catalog(), 503).headers["Retry-After"]), 0)
        # Other kinds of work go on, and so do other environments.
        self.expect(self.node.get("file_content/modules/m/f"), 200)
        self.expect(self.node.report(), 200)
        self.assertEqual(self.node.catalog("other").notices, ["elsewhere"])
        self.gate.touch()
        self.assertEqual([request.result().notices for request in accepted], [["done"]] * 3)

    def test_slow_clients_are_cut_off_and_slow_compiles_are_not(self):
        self.start(server_request_timeout=3)
        self.site.code({"modules/m/files/large": b"x" * (32 << 20)})
        held = self.hold_a_compile()
        silent = socket.create_connection(("localhost", self.site.port))
        idle, unread, trickling = (self.node.connect().sock for _ in range(3))
        unread.sendall(b"GET /puppet/v3/file_content/modules/m/large?environment=production HTTP/1.1\r\n\r\n")
        trickling.sendall(b"GET /status/v1/simple HTTP/1.1\r\nX-Slow: ")
        with self.assertRaises(OSError):
            for _ in range(TIMEOUT * 10):
                trickling.sendall(b"x")
                time.sleep(0.1)
        trickling.close()
        wait_for(lambda: self.node.metric("bunraku_connections") == 2, "all but the compile and this to go")
        for stream in (silent, idle, unread):
            self.await_end(stream)
        self.gate.touch()
        self.assertEqual(held.result().notices, ["done"])

    def test_oversized_and_malformed_requests(self):
        self.start(server_request_limit=2)

        def first_line(client, text):
            with client.connect().sock as stream:
                stream.sendall(text.encode())
                return stream.recv(200).decode()

        def announce(client, size):
            return first_line(client, f"PUT /puppet/v3/report/{A} HTTP/1.1\r\nContent-Length: {size}\r\n\r\n")

        self.assertIn(" 413 ", announce(self.node, 3 << 20))
        self.assertIn(" 413 ", announce(self.site.stranger(), 1 << 20))
        self.assertIn(" 413 ", first_line(self.node, "PUT /x HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n400000\r\n"))
        self.assertIn(" 400 ", first_line(self.node, "nonsense\r\n\r\n"))
        with self.assertRaises((AssertionError, OSError, http.client.HTTPException)):
            self.expect(self.node.ask("GET", "/status/v1/simple?" + "x" * 70000), 200)
        self.expect(self.node.catalog(facts={"large": "x" * (1 << 20)}), 200)
        self.expect(self.node.ask("PUT", f"/puppet/v3/report/{A}?environment=production", "[" * 100000), 400)
        self.expect(self.node.ask("PUT", f"/puppet/v3/report/{A}?environment=production", "x",
                                  {"Content-Encoding": "gzip"}), 400)
        plain = socket.create_connection(("localhost", self.site.port))
        plain.sendall(b"GET / HTTP/1.0\r\n\r\n")
        self.await_end(plain)

    def test_requests_may_follow_each_other_without_waiting(self):
        self.start()
        request = "GET /puppet/v3/file_content/modules/m/f?environment=production HTTP/1.1\r\n"
        with self.node.connect().sock as stream:
            stream.sendall(f"{request}\r\n{request}\r\n".encode())
            stream.sendall(f"{request}Connection: close\r\n\r\n".encode())
            self.assertEqual(b"".join(iter(lambda: stream.recv(4096), b"")).count(b"contents"), 3)

    def test_stopping_drains(self):
        self.start(server_workers=1)
        idle = self.node.connect()
        self.expect(self.node.ask("GET", "/status/v1/simple", over=idle), 200, "running")
        accepted = [self.hold_a_compile(), self.pool.submit(self.node.catalog)]
        wait_for(lambda: self.node.metric('bunraku_queued_requests{lane="compile"}') == 1, "the second to queue")
        family = [*children(self.site.process.pid), *self.site.workers()]
        # As a service manager does it.
        for process in (self.site.process.pid, *family):
            os.kill(process, signal.SIGTERM)
        self.await_end(idle.sock)
        with self.assertRaises(ConnectionError):
            self.node.connect()
        self.assertIsNone(self.site.process.poll())
        self.gate.touch()
        self.assertEqual([request.result().notices for request in accepted], [["done"]] * 2)
        self.assertEqual(self.site.process.wait(TIMEOUT), 0)
        self.assertFalse([process for process in family if process_name(process)])

    def test_no_worker_outlives_a_server_that_is_killed(self):
        self.start()
        held = self.hold_a_compile()
        worker, = self.site.workers()
        self.site.process.kill()
        self.site.process.wait()
        self.site.process = None
        wait_for(lambda: not process_name(worker), "the worker to end")
        self.assertIsNotNone(held.exception())
