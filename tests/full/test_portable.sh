#!/bin/sh
# The portable tarball on a bare Debian 11, which has neither Ruby nor OpenSSL 3, and on RHEL 8's glibc alone.
# needs: throwaway portable debian11
# shellcheck disable=SC2016  # Puppet code, and what the other system's shell expands.
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
tarball=$(echo "$project"/build/dist/*-portable.tar.gz)
toolchain=$project/build-portable/toolchain
root=$DEBIAN11_ROOT
mount -t proc proc "$root/proc"
mount --rbind /dev "$root/dev"
cp /etc/hosts "$root/etc"
mkdir unpacked
tar -xzf "$tarball" -C unpacked --strip-components=1
prefix='/opt/moved here'
runtime=$prefix/lib/bunraku/runtime
cp -a unpacked "$root$prefix"

there() {
  status=$1
  shift
  exits "$status" env -i HOME=/root "PATH=$prefix/bin:/usr/sbin:/usr/bin:/sbin:/bin" /usr/sbin/chroot "$root" "$@"
}
applies() { there "$1" bunraku apply --detailed-exitcodes -e "$2"; }

there 0 sh -c '! command -v ruby && ! ldconfig -p | grep -e libssl.so.3 -e libaugeas -e libcurl'
there 0 "$prefix/share/bunraku/examples/quickstart/demo" bunraku

# Ruby, its bindings and its facts. A child sees nothing of how they are found.
printf 'Port 22\n' >"$root/srv/sshd_config"
code='file { "/srv/erb": content => inline_template("<%= require %q(shadow); [{ a: 1 }, Shadow::Passwd.getspnam(%q(root)).sp_namp] %>") }
  file { "/srv/facts": content => "${facts[ruby][sitedir]} ${facts[augeas][version]}" }
  augeas { port: incl => "/srv/sshd_config", lens => "Sshd.lns", changes => "set Port 2222" }
  exec { "/usr/bin/env >/srv/env": creates => "/srv/env" }
  user { tester: ensure => present, password => "secret" }'
applies 2 "$code"
applies 0 "$code"
holds "$root/srv/erb" '[{:a=>1}, "root"]'
holds "$root/srv/facts" "$runtime/lib/ruby/site_ruby/3.3.0 1.14.1"
holds "$root/srv/sshd_config" 'Port 2222'
! grep -E '^(LD_|GEM|RUBY|SSL|OPENSSL|AUGEAS)' "$root/srv/env" >log || fail 'a variable reached a child'

# Puppet 7's modules may use what Ruby 3.2 removed, and Puppet 8's may not.
older='notice(inline_template("<%= [true =~ /x/, %q(a).untaint, 1.is_a?(Fixnum)] %>"))'
there 0 bunraku apply --compat 7 -e "$older"
said '[nil, "a", true]'
there 1 bunraku apply --compat 8 -e "$older"

# After the move, our own Ruby is parsed once and then comes from the cache.
parses='notice(inline_template("<%= class << RubyVM::InstructionSequence
    def compile(*) = raise(%q(parsed again))
  end
  Bunraku::Bytecode.for_file(Bunraku::Bytecode::TREE + %q(bunraku/template.rb)).class %>"))'
applies 0 "$parses"
said RubyVM::InstructionSequence

# The system's name service, with a module that glibc 2.28 never had.
mkdir -p "$root/var/lib/extrausers"
cp /usr/lib/libnss_extrausers.so.2 "$root/usr/lib"
echo 'remote:x:4321:4321::/:/bin/sh' >"$root/var/lib/extrausers/passwd"
sed -i 's/^passwd:.*/passwd: files extrausers/' "$root/etc/nsswitch.conf"
applies 2 'file { "/srv/owned": content => inline_template("<%= Etc.getpwnam(%q(remote)).uid %>"), owner => remote }'
[ "$(stat -c %u "$root/srv/owned") $(cat "$root/srv/owned")" = '4321 4321' ] || fail 'NSS was not asked'

# Gems: both providers install for its Ruby, and the system's pure ones are a last resort.
for name in one two three; do
  mkdir -p "$root/srv/$name/lib"
  echo "${name}_gem = :$name; def from_$name = :$name" >"$root/srv/$name/lib/$name.rb"
  echo "Gem::Specification.new('$name', '1.0') { |s| s.summary = s.author = 'x'; s.files = ['lib/$name.rb'] }" \
    >"$root/srv/$name/$name.gemspec"
  there 0 "$runtime/bin/gem" build -C /srv/$name $name.gemspec
done
code='Package { install_options => ["--local"] }
  package { one: provider => puppet_gem, source => "/srv/one/one-1.0.gem" }
  package { two: provider => puppetserver_gem, source => "/srv/two/two-1.0.gem" }'
applies 2 "$code"
applies 0 "$code"
there 0 "$runtime/bin/gem" install --local --install-dir /usr/share/rubygems-integration/all /srv/three/three-1.0.gem
applies 0 'notice(inline_template("<%= %w[one two three].map { require _1; send(%Q(from_#{_1})) }.join(%q(+)) %>"))'
said one+two+three
applies 2 'package { one: provider => puppet_gem, ensure => absent } package { two: provider => puppetserver_gem, ensure => absent }'
there 0 "$runtime/bin/gem" list --local
! grep -E '^(one|two) ' log || fail 'a gem was not removed'

# A gem with C in it builds with the machine's own compiler.
mkdir -p native/ext
echo "require 'mkmf'; create_makefile('native')" >native/ext/extconf.rb
printf '#include <ruby.h>\nvoid Init_native(void) { rb_define_global_const("NATIVE", INT2FIX(42)); }\n' >native/ext/native.c
echo "Gem::Specification.new('native', '1.0') do |s|
  s.summary = s.author = 'x'; s.files = Dir['ext/*']; s.extensions = ['ext/extconf.rb']
end" >native/native.gemspec
exits 0 unpacked/lib/bunraku/runtime/bin/gem build -C native native.gemspec
exits 0 unpacked/lib/bunraku/runtime/bin/gem install --local native/native-1.0.gem
exits 0 unpacked/bin/bunraku apply --vardir var -e 'notice(inline_template("<%= require %q(native); NATIVE + 1 %>"))'
said ': 43'

# This machine has Debian's Ruby, whose settings for RubyGems are not ours.
exits 0 unpacked/bin/bunraku apply --vardir var -e 'notice(inline_template("<%= require %q(rubygems); Gem.dir %>"))'
said unpacked/lib/bunraku/runtime/lib/ruby/gems/

# An agent's run, against a server of the same build.
mkdir -p code/environments/production/manifests
echo 'file { "/srv/agent": content => inline_template("<%= RUBY_VERSION[0, 3] %> for ${facts[os][release][major]}") }' \
  >code/environments/production/manifests/site.pp
site="--confdir $T/conf --codedir $T/code --vardir $T/var --ssldir $T/ssl --cadir $T/ca"
# shellcheck disable=SC2086  # $site is a list of words.
unpacked/bin/bunraku server $site --certname foo.example.com --autosign true >server.log 2>&1 &
server=$!
wait_for 'grep -q Listening server.log'
there 2 bunraku agent --test --server foo.example.com --certname node.example.com
holds "$root/srv/agent" '3.3 for 11'
kill $server

# Each family's trust store, for libcurl, for Ruby in the program, and for Ruby alone.
openssl req -x509 -newkey rsa:2048 -nodes -keyout web.key -out web.pem -subj /CN=localhost 2>log
echo trusted >page
python3 -c 'import http.server, ssl
server = http.server.HTTPServer(("127.0.0.1", 4443), http.server.SimpleHTTPRequestHandler)
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain("web.pem", "web.key")
server.socket = context.wrap_socket(server.socket, server_side=True)
print("ready", flush=True)
server.serve_forever()' >web.log 2>&1 &
web=$!
wait_for 'grep -q ready web.log'
url=https://localhost:4443/page
hashed=etc/ssl/certs/$(openssl x509 -hash -noout -in web.pem).0
# fetches APPLY_STATUS RUBY_STATUS FILE...: with the authority in those files alone.
fetches() {
  rm -rf "$root/etc/ssl" "$root/etc/pki" "$root/srv/page"
  by_apply=$1 by_ruby=$2
  shift 2
  for file; do install -D -m 644 web.pem "$root/$file"; done
  applies "$by_apply" "file { '/srv/page': source => '$url' }"
  applies "$by_ruby" "notice(inline_template('<%= Net::HTTP.get(URI(%q($url))) %>'))"
  applies "$by_ruby" "notice(inline_template('<%=
    Puppet.runtime[:http].get(URI(%q($url)), options: { include_system_store: true }).body %>'))"
  there "$by_ruby" "$runtime/bin/ruby" -rnet/http -e "Net::HTTP.get(URI('$url'))"
}
fetches 4 1
fetches 2 0 etc/pki/tls/cert.pem
fetches 2 0 etc/ssl/certs/ca-certificates.crt "$hashed"
fetches 2 0 etc/ssl/ca-bundle.pem "$hashed"
kill $web

# `run` sends it to this system, from a native controller that has the tarball and from a portable one.
mv "$root$prefix" "$root/opt/gone"
mkdir bin
printf '#!/bin/sh\nfor last; do :; done\nexec env -i PATH=/usr/bin:/bin /usr/sbin/chroot %s sh -c "$last"\n' "$root" >bin/ssh
chmod +x bin/ssh
cat >>code/environments/production/manifests/site.pp <<'END'
augeas { port: incl => '/srv/sshd_config', lens => 'Sshd.lns', changes => 'set Port 22' }
END
# shellcheck disable=SC2086  # $site is a list of words.
run_on_node() { status=$1 controller=$2 && shift 2 && exits "$status" env "PATH=$T/bin:$PATH" "$controller" run node.example.com $site "$@"; }
sends() {
  printf 'Port 2222\n' >"$root/srv/sshd_config"
  rm -rf "$root/var/cache/bunraku"
  run_on_node 0 "$@"
  holds "$root/srv/sshd_config" 'Port 22'
  touch "$root"/var/cache/bunraku/programs/*/bin/bunraku
  run_on_node 0 "$@"
  [ "$(find "$root/var/cache/bunraku/programs" -mindepth 1 -maxdepth 1 | wc -l)" = 1 ] || fail 'there are two copies'
}
run_on_node 1 "$program"
said 'set portable_build'
sends "$program" --portable_build "$tarball"
sends unpacked/bin/bunraku
missing "$root"/var/cache/bunraku/programs/*/lib/bunraku/runtime/lib/ruby/gems/*/gems/native-1.0

# Nothing but RHEL 8's glibc: no shell, and no other library.
root=$T/rhel8
mkdir -p "$root/proc" "$root/dev" "$root/tmp" "$root/opt"
cp -a "$toolchain/x86_64-conda-linux-gnu/sysroot/lib64" "$root/lib64"
mount -t proc proc "$root/proc"
mount --rbind /dev "$root/dev"
mv unpacked "$root$prefix"
cp "$tests/conformance/facts/debian.json" "$root/tmp"
there 0 /lib64/libc.so.6
said 'version 2.28'
there 0 bunraku compile --facts /tmp/debian.json -e 'notify { inline_template("<%= require %q(augeas)
  [OpenSSL::Digest::SHA1.hexdigest(%q(a))[0, 6], [1].to_yaml.size, Augeas.name].join(%q(-)) %>"): message => "a".str2saltedsha512.size }'
said 86f7e4-8-Augeas
umount -l "$root/proc" "$root/dev"

# The build refuses what would not run there.
mkdir foreign
cp /bin/ls foreign
exits 1 "$project/tools/portable-runtime" check "$toolchain" foreign
said 'ls needs GLIBC_2.34' "ls needs libselinux.so.1, which is neither shipped nor glibc's"
