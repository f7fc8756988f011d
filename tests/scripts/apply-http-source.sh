#!/bin/sh
# A web server that gives no checksum and no real date: the file changes only when the bytes do.
# shellcheck source=tests/scripts/apply/common.sh
. "$(dirname "$0")/apply/common.sh"
enter_scratch
unset http_proxy HTTP_PROXY all_proxy ALL_PROXY

mkfifo port
python3 -B "$scripts/apply/undated_server.py" >port &
server=$!
trap 'kill $server; rm -rf "$T"' EXIT
FACTER_url=http://127.0.0.1:$(head -1 port)
export FACTER_url

cat >site.pp <<'END'
file {
  "${t}/undated": source => "${url}/undated";
  "${t}/by-mtime": source => "${url}/undated", checksum => mtime;
  "${t}/dated-now": source => "${url}/dated-now";
}
END
echo one >body
apply 2
touch -d 2001-01-01 undated by-mtime dated-now
apply 0
echo two >body
touch -d tomorrow undated by-mtime dated-now
apply 2
for name in undated by-mtime dated-now; do holds $name two; done

# A page that differs at each request is stored all the same, under the checksum of what was written.
# shellcheck disable=SC2016  # Puppet expands these.
echo 'file { "${t}/undated": source => "${url}/counter" }' >site.pp
apply 2
said "to '{sha256}$(sha256sum undated | cut -c-64)'"
