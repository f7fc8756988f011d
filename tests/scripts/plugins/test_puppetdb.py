"""Module code queries PuppetDB as its terminus lets it, and the store answers if the site has none."""
# needs: throwaway

import json
from typing import Any

from rig.servers import Handler, private_port, stand_in, tls_context
from scripts.server.fixtures import ServerTest, Site

# The ways in which modules do it.
ASK = """require 'puppet/util/puppetdb'
require 'puppet/util/puppetdb/http'
require 'puppet/network/http_pool'
Puppet::Functions.create_function(:'m::ask') do
  def ask(way, given) = send(way, given)
  def database = Puppet::Util::Puppetdb
  def function(query) = database.query_puppetdb(query)
  def get(path) = JSON.parse(database::Http.action(path, :query) { |http, url| http.get(url) }.body)

  def pool(query)
    server = URI(database.config.server_urls.first)
    connection = Puppet::Network::HttpPool.http_instance(server.host, server.port, server.scheme == 'https')
    reply = connection.get("/pdb/query/v4#{URI.escape("?query=#{query}")}", 'Accept' => 'application/json')
    reply.is_a?(Net::HTTPSuccess) ? JSON.parse(reply.body) : "#{reply.code} #{reply.msg}"
  end

  def post(query)
    reply = database::Http.action('/pdb/query/v4', :query) do |http, url, ssl_context|
      http.post(url, { query:, include_total: true }.to_json,
                headers: { 'Content-Type' => 'application/json' }, options: { ssl_context: })
    end
    [reply['x-records'], *JSON.parse(reply.body)]
  end
end"""
QUERY = 'facts[certname] { value = "é" }'
AST = ["from", "nodes", ["extract", "certname", ["=", ["fact", "letter"], "é"]]]
FOUND = [{"certname": "db.example.com"}]


class Puppetdb(Handler):
    def do_GET(self) -> None:
        status, body = (404, b'{"error": "none"}') if "absent" in self.path else (200, json.dumps([self.path]).encode())
        self.reply(status, body)


class Queries(ServerTest):
    def site_that_asks(self, *calls: tuple[str, str], **settings: Any) -> Site:
        site = self.new_site(**settings)
        answers = ", ".join(f"m::ask('{way}', '{given}')" for way, given in calls)
        site.code({"modules/m/lib/puppet/functions/m/ask.rb": ASK,
                   "manifests/site.pp": f"$all = [{answers}] notify {{ inline_template('<%= @all.to_json %>'): }}"})
        site.run("facts", "import", site.write("db.example.com.json", '{"letter": "é"}'))
        return site

    def compiled(self, site: Site, *flags: str) -> Any:
        return json.loads(json.loads(site.run("compile", "db.example.com", *flags).stdout)["resources"][-1]["title"])

    def test_the_store_answers_compile_apply_and_the_server(self) -> None:
        site = self.site_that_asks(("function", QUERY), ("pool", QUERY), ("post", QUERY), ("pool", "nodes {"),
                                   ("pool", json.dumps(AST, ensure_ascii=False)), ("get", "/pdb/query/v4/fact-names"))
        expected = [FOUND, FOUND, ["1", *FOUND], "400 Bad Request", FOUND, ["letter", "trusted"]]
        self.assertEqual(self.compiled(site), expected)
        self.assertEqual(json.loads(site.start().enrol("web.example.com").catalog().notices[0]), expected)
        self.assertIn(json.dumps(expected, separators=(",", ":")),
                      site.run("apply", site.path("code/environments/production/manifests/site.pp")).stdout)

    def test_a_broken_store_is_an_error_and_no_reply(self) -> None:
        site = self.site_that_asks(("pool", QUERY))
        store = site.write("broken.db", "This is no database, though it is long enough to have the header of one." * 9)
        done = site.run("compile", "a", "--facts", site.path("db.example.com.json"), "--store", store, check=False)
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn("broken.db", done.stderr)

    def test_uri_escape_is_gone_in_profile_8(self) -> None:
        done = self.site_that_asks(("pool", QUERY)).run("compile", "db.example.com", "--compat", "8", check=False)
        self.assertRegex(done.stderr, "undefined method .escape")

    def test_a_sites_own_servers_are_tried_in_turn(self) -> None:
        site = self.site_that_asks(("get", "/pdb/query/v4/nodes"))
        own = [site.path(f"ssl/{part}/puppet.example.com.pem") for part in ("certs", "private_keys")]
        server = stand_in(self, Puppetdb, tls_context(own[0], own[1]))
        site.write("conf/puppetdb.conf", f"[main]\nserver_urls = https://localhost:{private_port()}, "
                                         f"https://localhost:{server.server_port}\n")
        facts = "--facts", str(site.path("db.example.com.json"))
        self.assertEqual(self.compiled(site, *facts), [["/pdb/query/v4/nodes"]])
        site.code({"manifests/site.pp": "m::ask(get, '/pdb/query/v4/nodes/absent')"})
        self.assertIn("PuppetDB has no /pdb/query/v4/nodes/absent",
                      site.run("compile", "a", *facts, check=False).stderr)
