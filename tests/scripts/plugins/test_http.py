"""Module code speaks HTTP: in `apply`, in the agent, and in the server's workers, which cannot read its key."""
# needs: throwaway

import gzip
import json
import re
import ssl
import threading

from rig import PROGRAM, TIMEOUT, output_of, wait_for
from rig.servers import Handler, private_port, stand_in, tls_context
from scripts.server.fixtures import ServerTest

SERVER = "puppet.example.com"
PROBE = """Puppet::Functions.create_function(:'m::probe') do
  def http = Puppet.runtime[:http]
  def probe(code, url) = code.lines.map { |line| attempt(line, url) }.to_json.then { "<<#{_1}>>" }

  def attempt(line, url)
    eval(line)
  rescue StandardError => e
    "#{e.class}: #{e.message}"
  end
end"""
SECRET = """Puppet::Functions.create_function(:'m::secret') do
  def secret(url)
    http = Puppet.runtime[:http]
    options = { include_system_store: true }
    login = http.post(URI("#{url}/login"), '', headers: { 'Content-Type' => 'application/json' }, options: options)
    reply = http.get(URI("#{url}/echo"), headers: { 'X-Token' => login.body }, options: options)
    JSON.parse(reply.body)['headers']['x-token']
  end
end"""
PROCESSOR = """require 'net/https'
Puppet::Reports.register_report(:post) do
  def process
    connection = Net::HTTP.new('localhost', PORT)
    connection.use_ssl = true
    connection.ca_file = Puppet[:localcacert]
    connection.cert = OpenSSL::X509::Certificate.new(File.read(Puppet[:hostcert]))
    connection.key = OpenSSL::PKey::RSA.new(key = File.read(Puppet[:hostprivkey]))
    connection.post('/echo', "#{Puppet::Node::Facts.indirection.find(host).values['colour']} #{key.lines.first}").value
  end
end"""


class Peer(Handler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        certificate = self.connection.getpeercert() if isinstance(self.connection, ssl.SSLSocket) else None
        seen = {"method": self.command, "path": self.path, "body": self.read_body().decode(),
                "headers": {name.lower(): value for name, value in self.headers.items()},
                "client": certificate["subject"][0][0][1] if certificate else None}
        self.server.seen.append(seen)
        route, _, query = self.path.partition("?")
        if route == "/redirect":
            self.reply(307, b"moved", {"Location": query or "/redirect"})
        elif route == "/busy" and not any(other["path"] == "/busy" for other in self.server.seen[:-1]):
            self.reply(503, b"", {"Retry-After": 0})
        elif route == "/packed":
            self.reply(200, gzip.compress(b"\xff" * 300000), {"Content-Encoding": "gzip"})
        elif route == "/login":
            self.reply(200, f"token of {seen['client']}".encode())
        elif route == "/stall":
            self.server.released.wait(TIMEOUT)
        else:
            self.reply(404 if route == "/absent" else 200, json.dumps(seen).encode(), {"X-Answer": "yes"})

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = answer


class ModuleHttp(ServerTest):
    def setUp(self):
        self.site = self.new_site()
        self.site.code({"modules/m/lib/puppet/functions/m/probe.rb": PROBE,
                        "modules/m/lib/puppet/functions/m/secret.rb": SECRET})

    def peer(self, secure=True, name=SERVER):
        tls = tls_context(self.site.path(f"ssl/certs/{name}.pem"), self.site.path(f"ssl/private_keys/{name}.pem"),
                          self.site.path("ssl/certs/ca.pem"), ssl.CERT_OPTIONAL) if secure else None
        peer = stand_in(self, Peer, tls, seen=[], released=threading.Event())
        peer.handle_error = lambda *_: None
        self.addCleanup(peer.released.set)
        peer.url = f"{'https' if secure else 'http'}://localhost:{peer.server_port}"
        return peer

    def check(self, expected, url, *flags, node=None):
        """Each key is a line of Ruby. A pattern must be found in its result, and anything else must be its result."""
        code = "\n".join(expected)
        self.site.code({"manifests/site.pp": f"$code = @(END)\n{code}\nEND\nnotify {{ m::probe($code, '{url}'): }}"})
        manifest = self.site.path("code/environments/production/manifests/site.pp")
        said = node.catalog().notices[0] if node else output_of(self.site.command("apply", manifest, *flags))
        for (line, wanted), result in zip(expected.items(), json.loads(re.search("<<(.*?)>>", said)[1]), strict=True):
            with self.subTest(line):
                if isinstance(wanted, re.Pattern):
                    self.assertRegex(str(result), wanted)
                else:
                    self.assertEqual(result, wanted)

    def test_verbs_streams_redirects_and_failures(self):
        peer, other = self.peer(secure=False), self.peer(secure=False)
        text = "headers: { 'Content-Type' => 'text/plain' }"
        account = "options: { basic_auth: { user: 'u', password: 'p' } }"
        self.check({
            "http.get(URI(url + '/absent')).then { [_1.code, _1.reason, _1.success?, _1['x-ANSWER']] }":
                [404, "Not Found", False, "yes"],
            "JSON(http.get(URI(url), params: { a: ['x y', 2], b: nil }).body)['path']": "/?a=x%20y&a=2",
            f"JSON(http.put(URI(url), 'é', {text}).body).values_at('method', 'body')": ["PUT", "é"],
            "[JSON(http.delete(URI(url)).body)['method'], http.head(URI(url)).body]": ["DELETE", None],
            "http.post(URI(url), 'x')": re.compile("ArgumentError.*content-type"),
            "size = 0; http.get(URI(url + '/packed')) { |reply| reply.read_body { size += _1.size } }; size": 300000,
            "http.get(URI(url + '/packed')) { nil }.body.size": 300000,
            "http.connect(URI(url)) { _1.get('/absent').code }": "404",
            "http.connect(URI(url)) { _1.get(url + '/absent').code }": "404",
            "http.get(URI(url + '/busy')).code": 200,
            f"JSON(http.post(URI(url + '/redirect?/a'), 'b', {text}).body).values_at('path', 'body')": ["/a", "b"],
            f"JSON(http.get(URI(url + '/redirect?/a'), {account}).body)['headers']['authorization']": "Basic dTpw",
            f"JSON(http.get(URI(url + '/redirect?{other.url}'), {account}).body)['headers']['authorization']": None,
            "http.get(URI(url + '/redirect'))": re.compile("^Puppet::HTTP::TooManyRedirects"),
            "http.get(URI(url), headers: { 'A' => \"b\\r\\nC: d\" })": re.compile("line break"),
            "Timeout.timeout(0.05) { http.get(URI(url + '/stall')) }": re.compile("^Timeout::Error"),
            "Thread.new { http.get(URI(url)).code }.value": 200,
            f"http.get(URI('http://u:hunter2@127.0.0.1:{private_port()}/'))":
                re.compile("^Puppet::HTTP::ConnectionError(?!.*hunter2)"),
            f"Puppet::Network::HttpPool.http_instance('localhost', {peer.server_port}, false).get('absent').class":
                "Net::HTTPNotFound",
        }, peer.url)

    def test_whom_a_connection_trusts_and_shows(self):
        peer, plain = self.peer(), self.peer(secure=False)
        authority = self.site.path("ssl/certs/ca.pem")
        provider = "Puppet::SSL::SSLProvider.new"

        def client(options="", url="url"):
            return f"JSON(http.get(URI({url}), options: {{ {options} }}).body)['client']"

        refused = re.compile("^Puppet::SSL::CertVerifyError")
        self.check({
            client(): SERVER,
            client("include_system_store: true"): SERVER,
            client("ssl_context: Puppet.lookup(:ssl_context)"): SERVER,
            client(url="url.sub('localhost', '127.0.0.1')"): refused,
            client(f"ssl_context: {provider}.create_system_context(cacerts: [])"): refused,
            client(f"ssl_context: {provider}.create_root_context(cacerts: [], revocation: false)"):
                re.compile("^Puppet::(SSL|HTTP)::"),
            client(f"ssl_context: {provider}.create_insecure_context"): None,
            f"store = OpenSSL::X509::Store.new.add_file('{authority}'); "
            + client("ssl_context: Puppet::SSL::SSLContext.new(store: store)"): None,
            client(url=f"url + '/redirect?{plain.url}'"): re.compile("^Puppet::HTTP::ProtocolError"),
            "Puppet::SSL::Certificate.from_s(File.read(Puppet[:hostcert])).then { [_1.name, _1.custom_extensions] }":
                [SERVER, [{"oid": "pp_cli_auth", "value": "true"}]],
        }, peer.url)
        self.assertEqual(plain.seen, [])
        self.check({client(): re.compile("ca.pem is missing"), client("include_system_store: true"): refused},
                   peer.url, "--ssldir", self.site.path("empty"))

    def test_a_revoked_server_is_refused(self):
        self.site.run("ca", "generate", "localhost")
        peer = self.peer(name="localhost")
        requests = ["http.get(URI(url)).code",
                    "http.get(URI(url), options: { ssl_context: Puppet.lookup(:ssl_context) }).code"]
        flags = ["--hostcrl", self.site.path("ca/ca_crl.pem")]
        self.check(dict.fromkeys(requests, 200), peer.url, *flags)
        self.site.run("ca", "revoke", "localhost")
        self.check(dict.fromkeys(requests, re.compile("CertVerifyError.*revoked")), peer.url, *flags)

    def test_a_compile_has_the_servers_name_but_not_its_key_or_rights(self):
        peer = self.peer()
        node = self.site.start().enrol("a.example.com")
        own = f"https://localhost:{self.site.port}"
        closed = re.compile("may not use the server's certificate")
        self.check({
            "JSON(http.get(URI(url)).body)['client']": SERVER,
            "JSON(http.get(URI(url), options: { ssl_context: Puppet.lookup(:ssl_context) }).body)['client']": SERVER,
            "context = Puppet::SSL::SSLProvider.new.create_system_context(cacerts: Puppet.lookup(:ssl_context).cacerts)"
            "; JSON(http.get(URI(url), options: { ssl_context: context }).body)['client']": None,
            "Puppet.lookup(:ssl_context).private_key.private?": False,
            "File.read(Puppet[:hostprivkey])": re.compile("^Errno::"),
            f"http.get(URI('{own}/status/v1/simple')).code": 200,
            f"http.get(URI('{own}/puppet/v3/node/{SERVER}?environment=production')).code": 403,
            f"http.get(URI('{own}/puppet-ca/v1/certificate_statuses/any'))": closed,
            "http.get(URI(url + '//%70uppet-admin-api;x/v1'))": closed,
            "http.get(URI(url + '/a/%2e%2e/puppet-ca/v1'))": closed,
            "http.get(URI(url + '/redirect?/puppet-ca/v1'))": closed,
            "http.get(URI(url + '/v1/secret/puppet-ca/key')).code": 200,
            "JSON(http.get(URI(url), headers: { 'Transfer-Encoding' => 'chunked', 'Connection' => 'x' }).body)"
            "['headers'].keys & %w[transfer-encoding connection]": [],
        }, peer.url, node=node)
        self.expect(self.site.administrator().get(f"node/{SERVER}"), 200)

    def test_a_secret_is_read_by_the_server_or_deferred_to_the_agent(self):
        peer = self.peer()
        self.site.code({"modules/m/files/f": "served", "manifests/site.pp": f"""
            notify {{ 'direct': message => m::secret('{peer.url}') }}
            notify {{ 'deferred': message => Deferred('m::secret', ['{peer.url}']) }}
            notify {{ 'routed': message => Deferred('m::probe', ["Puppet.lookup(:http_session).route_to(:fileserver)\
.get_file_content(path: '/modules/m/f', environment: 'production') {{ break _1 }}", '']) }}"""})
        self.site.start()
        said = output_of([PROGRAM, "agent", "--test", "--server", "localhost", "--serverport", self.site.port,
                          "--certname", "a.example.com", "--keylength", 2048, "--confdir", self.site.path("node"),
                          "--vardir", self.site.path("node/var"), "--ssldir", self.site.path("node/ssl")], status=2)
        for words in (f"token of {SERVER}", "token of a.example.com", '<<["served"]>>'):
            self.assertIn(f"Notice: {words}", said)

    def test_a_processor_that_reads_the_key_posts_through_the_relay(self):
        peer = self.peer()
        self.site.code({"modules/m/lib/puppet/reports/post.rb": PROCESSOR.replace("PORT", str(peer.server_port))})
        self.site.configure(reports="post")
        node = self.site.start().enrol("a.example.com")
        self.expect(node.catalog(facts={"colour": "blue"}), 200)
        self.expect(node.report(), 200)
        post = wait_for(lambda: peer.seen, "the processor posts")[0]
        self.assertEqual((post["client"], post["body"]), (SERVER, "blue -----BEGIN PUBLIC KEY-----\n"))
