"""What Foreman's scripts count on: a file of facts before the classifier runs, and a report's Ruby API."""
# needs: throwaway

import json
import pwd
import stat
from pathlib import Path
from typing import Any

from rig.servers import Handler, stand_in
from scripts.server.fixtures import ServerTest, Site

WEB = "web.example.com"
FACTS = {"number": 1, "digits": "007", "date": "2020-01-01", "symbol": ":a", "word": "yes", "lines": "a\nb é",
         "nested": {"a": [1.5, {"b": True}]}}

# It passes the node's facts on, and keeps a file of its own beside them.
CLASSIFIER = """#!/usr/bin/ruby
require 'fileutils'
require 'json'
require 'yaml'
home = '%s'
FileUtils.mkdir_p("#{home}/yaml/console")
File.write("#{home}/yaml/console/#{ARGV[0]}", '')
found = Dir["#{home}/{server_data,yaml}/facts/#{ARGV[0]}.*"].to_h do |path|
  text = File.read(path, encoding: 'UTF-8')
  [path.delete_prefix(home), path.end_with?('.json') ? JSON.parse(text) : YAML.safe_load(text.sub(/ !ruby.*/, ''))]
end
puts({ 'parameters' => { 'found' => found.to_json } }.to_json)
"""

PROCESSOR = """
require 'puppet'
require 'net/https'
Puppet::Reports.register_report(:console) do
  desc 'Posts a summary.'
  def process
    resources = metrics['resources']
    summary = { host:, status:, at: time.utc.strftime('%%F %%T'), failed: resources[:failed] + resources['failed'],
                metrics: metrics.transform_values(&:values),
                logs: logs.reject { _1.level == :debug }.map { [_1.level.to_s, _1.source, _1.message] } }
    Net::HTTP.new('127.0.0.1', %d).post('/reports', summary.to_json)
  end
end
"""


class Console(Handler):
    def do_POST(self) -> None:
        vars(self.server)["posted"].append(json.loads(self.read_body()))
        self.reply()


class FactsFiles(ServerTest):
    def classified_site(self, routes: str = "", home: str = "var", **settings: Any) -> Site:
        site = self.new_site(**settings)
        site.configure(node_terminus="exec", external_nodes=site.write("enc", CLASSIFIER % site.path(home), 0o755))
        site.code({"manifests/site.pp": "notify { $found: }"})
        if routes:
            site.write("conf/routes.yaml", routes)
        return site

    def found(self, site: Site) -> Any:
        return json.loads(site.start().enrol(WEB).catalog(facts=FACTS).notices[0])

    def files(self, site: Site) -> list[Path]:
        return sorted(site.root.glob("*/*/facts/*"))

    def test_the_classifier_finds_the_facts_of_this_very_request(self) -> None:
        site = self.classified_site()
        web = site.start().enrol(WEB)
        for facts in (FACTS, {"later": True}):
            self.assertEqual(json.loads(web.catalog(facts=facts).notices[0]),
                             {f"/server_data/facts/{WEB}.json": {"name": WEB, "values": facts}})
        [file] = self.files(site)
        self.assertEqual([stat.S_IMODE(path.stat().st_mode) for path in (file, *file.parents[:2])],
                         [0o640, 0o750, 0o750])
        self.assertNotEqual(pwd.getpwuid(file.stat().st_uid).pw_name, "root")

    def test_routes_choose_the_formats(self) -> None:
        as_json, as_yaml = f"/server_data/facts/{WEB}.json", f"/yaml/facts/{WEB}.yaml"
        for routes, expected in {"master: {facts: {terminus: puppetdb, cache: yaml}}": [as_yaml],
                                 "server: {facts: {cache: yaml}}": [as_json, as_yaml],
                                 "server: {facts: {terminus: puppetdb}}": []}.items():
            with self.subTest(routes):
                self.assertEqual(self.found(self.classified_site(routes)),
                                 dict.fromkeys(expected, {"name": WEB, "values": FACTS}))

    def test_they_are_where_puppetserver_kept_them_until_the_node_is_cleaned(self) -> None:
        site = self.classified_site("server: {facts: {cache: yaml}}", home="theirs")
        site.write("conf/puppetserver/conf.d/puppetserver.conf",
                   f'jruby-puppet: {{ server-var-dir: "{site.path("theirs")}" }}')
        self.assertEqual(len(self.found(site)), 2)
        site.run("node", "clean", WEB)
        self.assertEqual(self.files(site), [])

    def test_uploaded_facts_keep_their_time_and_nothing_else(self) -> None:
        site = self.new_site(facts_terminus="json").start()
        document = {"name": WEB, "values": FACTS, "timestamp": "2020-01-01T10:00:00.123456789+00:00"}
        upload = site.enrol(WEB).ask("PUT", f"/puppet/v3/facts/{WEB}?environment=production", {**document, "more": 1})
        self.expect(upload, 200)
        self.assertEqual([json.loads(file.read_text()) for file in self.files(site)], [document])

    def test_a_site_without_such_a_classifier_has_none(self) -> None:
        site = self.new_site()
        site.write("conf/routes.yaml", "server: {facts: {terminus: puppetdb, cache: yaml}}")
        self.expect(site.start().enrol(WEB).catalog(facts=FACTS), 200)
        self.assertEqual([name for name in ("yaml", "server_data") if site.path(f"var/{name}").exists()], [])

    def test_a_file_that_cannot_be_written_costs_no_catalog(self) -> None:
        site = self.classified_site()
        site.write("var/server_data/facts", "in the way")
        self.assertEqual(self.found(site), {})
        self.assertIn(f"Could not keep a file of the facts of {WEB}", site.log)


class Reports(ServerTest):
    def test_a_processor_posts_metrics_and_logs(self) -> None:
        posted: list[Any] = []
        console = stand_in(self, Console, posted=posted)
        site = self.new_site(reports="console")
        site.code({"modules/console/lib/puppet/reports/console.rb": PROCESSOR % console.server_port})
        counts = [["failed", "Failed", 2], ["total", "Total", 9]]
        logs = [{"level": level, "source": "Puppet", "message": f"é at {level}", "tags": [level],
                 "time": "2020-01-01T10:00:01+00:00"} for level in ("debug", "err")]
        report = site.start().enrol(WEB).report(
            status="failed", time="2020-01-01T12:00:00.5+02:00", logs=logs,
            metrics={"resources": {"name": "resources", "label": "Resources", "values": counts}})
        self.expect(report, 200)
        self.assertEqual(posted, [{"host": WEB, "status": "failed", "at": "2020-01-01 10:00:00", "failed": 2,
                                   "metrics": {"resources": counts}, "logs": [["err", "Puppet", "é at err"]]}])
