#!/bin/sh
# 200 runs, each killed at a seeded random system call: every file is whole and private, the next run converges,
# and no refresh is lost.
# needs: throwaway strace
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
# shellcheck source=tests/scripts/apply/editors.sh
. "$here/editors.sh"

cat "$here/editors.pp" - >site.pp <<'END'
file { "${t}/out": ensure => directory }
file { "${t}/out/link": target => "file-${generation}" }
Integer[1, 6].each |$n| {
  file { "${t}/out/file-${n}": content => "${generation}\n", mode => '0600', backup => '.old' }
  file { "${t}/out/copy-${n}": source => "${t}/source-${generation}", mode => '0600' }
}
END
# shellcheck disable=SC2086  # $settings is a list of words.
ruby "$here/kill_runs.rb" "${SEED:-1}" 200 "$program" apply $settings site.pp
