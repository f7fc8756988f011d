# For cases that put many packages to the test in one run. Each resource's title says what it tests, and starts the
# names of the packages that belong to it.

# converge COMMAND...: apply twice. Print both statuses, and then by title what each run did and what is installed, which
# COMMAND lists as lines of "NAME has VERSION".
converge() {
  statuses=
  for run in 1 2; do
    apply >"$LOG/run"
    statuses="$statuses $(sed -n 's/^exit //p' "$LOG/run")"
    sed -nE "s,^Notice: /Stage\[main\]/Main/Package\[([^]]*)\]/?,\1 run $run: ,p
      s,^(Error|Warning): /Stage\[main\]/Main/Package\[([^]]*)\]$,\2 run $run: \1,p" "$LOG/run"
  done >"$LOG/rows"
  echo "exit$statuses"
  "$@" | sort | cat "$LOG/rows" - | sort -s -k 1,1
}

rpms() { rpm -qa --qf '%{NAME} has %{EVR}.%{ARCH}\n' | sed 's/\.noarch$//'; }

# modules NAME...: a repository of dnf modules with the streams 1 and 2, and the profiles common and minimal. common is the
# default, unless the name starts with "bare".
modules() {
  for name; do echo "$name,$name-extras 1-1 2-1"; done | make-rpms
  for name; do
    for stream in 1 2; do
      cat <<END
---
document: modulemd
version: 2
data:
  { name: $name, stream: '$stream', version: 1, context: c0ffee, arch: x86_64, summary: A module, description: None,
    license: { module: [MIT] }, profiles: { common: { rpms: [$name, $name-extras] }, minimal: { rpms: [$name] } },
    artifacts: { rpms: ['$name-0:$stream-1.noarch', '$name-extras-0:$stream-1.noarch'] } }
END
    done
    case $name in bare*) profiles='{}' ;; *) profiles="{ '1': [common], '2': [common] }" ;; esac
    printf '%s\n' --- 'document: modulemd-defaults' 'version: 1' "data: { module: $name, stream: '1', profiles: $profiles }"
  done >"$LOG/modules.yaml"
  modifyrepo_c --mdtype=modules "$LOG/modules.yaml" /srv/rpm/base/repodata
}

rpms_and_modules() {
  rpms
  for file in /etc/dnf/modules.d/*; do
    echo "$(basename "$file" .module) is $(grep -E '^(stream|profiles|state)=' "$file" | xargs)"
  done
}
