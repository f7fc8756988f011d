# shellcheck shell=bash disable=SC2154  # `try` sets $here, $project, $archives, $program, $systemd and $via.
# The steps of `try`, which run inside the throwaway machine.

head=head.example.com
workers=(worker1.example.com worker2.example.com)
site=/srv/hbase-site
code=(--modulepath "$project/modules" --node_terminus inventory --inventory "$site/inventory")
mirror=$archives
started=()

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }
give_up() { echo "FAILED: $1" >&2; exit 1; }

clean_up() {
  local status=$? host
  if ((status != 0)); then
    for host in "${!hosts_inits[@]}"; do
      ! $systemd || host_run "$host" journalctl --no-pager --lines 20 >&2 || true
      grep -rE -m 5 ' (ERROR|FATAL) |^Error|^Exception' "$(host_root "$host")/var/log/bigtop" >&2 2>/dev/null || true
    done
  fi
  ((${#started[@]} == 0)) || kill "${started[@]}" 2>/dev/null || true
  hosts_stop
}

# await WHAT COMMAND...: tries until it succeeds, for five minutes at most.
await() {
  local deadline=$((SECONDS + 300))
  until "${@:2}" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || give_up "no sign of $1"
    sleep 0.5
  done
}

prepare_site() {
  mkdir -p "$site"
  cp -r "$here/inventory" "$site"
  if $systemd; then prepare_packages; else prepare_archives; fi
}

prepare_archives() {
  local product
  {
    echo 'parameters:'
    for product in zookeeper hadoop hbase; do
      echo "  bigtop::${product}_archive: http://$HOSTS_CONTROLLER:8000/$product.tar.gz"
      echo "  bigtop::${product}_sha256: '$(sha256sum <"$archives/$product.tar.gz" | cut -d ' ' -f 1)'"
    done
  } >"$site/inventory/classes/archives.yml"
}

# The module installs packages where no archive is named. The hosts start with this machine's settings for apt.
prepare_packages() {
  step 'Making packages'
  mirror=$site/packages
  "$here/make-packages" "$archives" "$mirror"
  echo 'parameters: {}' >"$site/inventory/classes/archives.yml"
  rm -f /etc/apt/sources.list.d/*
  echo "deb [trusted=yes] http://$HOSTS_CONTROLLER:8000/ ./" >/etc/apt/sources.list
  echo "Acquire::http::Proxy::$HOSTS_CONTROLLER \"DIRECT\";" >/etc/apt/apt.conf.d/99controller
}

serve_software() {
  local host
  python3 -m http.server --bind "$HOSTS_CONTROLLER_ADDRESS" --directory "$mirror" 8000 >/dev/null 2>&1 &
  started+=($!)
  await 'the mirror' curl --fail "http://$HOSTS_CONTROLLER:8000/"
  for host in "$head" "${workers[@]}"; do ! $systemd || host_run "$host" apt-get -qq update; done
}

# The server and the rollout share a store, through which a stage's classes reach the agents.
controller=(--confdir "$site/conf" --vardir "$site/var" --codedir "$site/code" --ssldir "$site/ssl" --cadir "$site/ca")

start_server() {
  step 'Starting bunraku server'
  mkdir -p "$site/conf" "$site/code/environments/production"
  printf '%s\n' "$head" "${workers[@]}" >"$site/conf/autosign.conf"
  "$program" server "${controller[@]}" "${code[@]}" --certname "$HOSTS_CONTROLLER" \
    --bindaddress "$HOSTS_CONTROLLER_ADDRESS" >"$site/server.log" 2>&1 &
  started+=($!)
  await 'the server' curl --fail --cacert "$site/ca/ca_crt.pem" "https://$HOSTS_CONTROLLER:8140/status/v1/simple"
}

rollout=("$program" rollout "$here/plan.yaml" "${controller[@]}" "${code[@]}" --ssh-config "$HOSTS_SSH_CONFIG")
[[ $via != server ]] || rollout+=(--mode agent --program "$program" --node-setting "server=$HOSTS_CONTROLLER")

# A first run makes hundreds of changes, of which those to services tell the story.
briefly() {
  sed -uE -e 's#/Stage\[main\].*/((Service|Exec)\[)#\1#' -e '/\/Stage\[main\]|Notice: (Applied|Compiled) catalog/d' \
    -e '/: (checking:|converged after)|^[^ ]+\.com: Notice: [0-9]+ resources/d'
}

probe() { host_run "$head" /etc/bigtop/hbase-client/run Probe "$@"; }

# apply_on HOST CLASSES
apply_on() {
  local status=0
  host_run "$1" "$program" apply "${code[@]}" --detailed-exitcodes -e "include $2" | briefly | sed "s/^/$1: /" || status=$?
  ((status == 0 || status == 2)) || give_up "apply failed on $1"
}

# What plan.yaml says, done by hand.
apply_in_order() {
  local host
  for host in "$head" "${workers[@]}"; do apply_on "$host" bigtop::zookeeper::server; done
  apply_on "$head" 'bigtop::hdfs::namenode, bigtop::hdfs::client'
  for host in "${workers[@]}"; do apply_on "$host" bigtop::hdfs::datanode; done
  await 'two DataNodes' two_datanodes
  apply_on "${workers[0]}" bigtop::hdfs::secondarynamenode
  apply_on "$head" 'bigtop::hbase::master, bigtop::hbase::client'
  for host in "${workers[@]}"; do apply_on "$host" bigtop::hbase::regionserver; done
  for host in "${workers[@]}"; do await "the region server on $host" probe serving "$host"; done
}

two_datanodes() {
  curl "http://$head:9870/jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState" | grep '"NumLiveDataNodes" : 2,'
}

converge() {
  step "Converging the cluster by $via"
  if [[ $via == apply ]]; then apply_in_order; else "${rollout[@]}" | briefly; fi
}

converge_with_a_kill() {
  step 'Rolling out, to be killed while the DataNodes are installed'
  "${rollout[@]}" > >(tee "$site/killed.log" | briefly) &
  local rollout_id=$!
  await 'the third stage' grep "^${workers[0]}: .*Group.hdfs" "$site/killed.log"
  kill -KILL "$rollout_id"
  wait "$rollout_id" 2>/dev/null || true
  step 'Resuming'
  "${rollout[@]}" --resume | tee "$site/resumed.log" | briefly
  grep -q 'zookeeper: ready already' "$site/resumed.log" || give_up 'the rollout began again'
}

read_row() {
  local value
  value=$(probe read hello)
  echo "hello: $value"
  [[ $value == 'from bunraku' ]] || give_up 'the row is wrong'
}

# daemons_of HOST: a line NAME:PID for each.
daemons_of() {
  if $systemd; then
    host_run "$1" systemctl show --property Id,MainPID 'zookeeper-*' 'hadoop-*' 'hbase-*' |
      awk -F = '$1 == "MainPID" { pid = $2 } $1 == "Id" { print $2 ":" pid }' | sed 's/\.service:/:/' | sort
  else
    (cd "$(host_root "$1")/run" && grep . zookeeper-*.pid hadoop-*.pid hbase-*.pid | sed 's/\.pid:/:/')
  fi
}

# Each daemon's host, name and process id.
daemons() {
  local host
  for host in "$head" "${workers[@]}"; do daemons_of "$host" | sed "s/^/$host /"; done
}

check_users() {
  local host name pid user count=0
  step 'Checking who runs each daemon'
  while IFS=' :' read -r host name pid; do
    user=$(host_run "$host" ps -o user:20= -p "$pid") || give_up "$name does not run on $host"
    echo "$host: $name runs as $user"
    [[ ${name#hadoop-} == "$user"-* ]] || give_up 'that is the wrong user'
    count=$((count + 1))
  done < <(daemons)
  ((count == 10)) || give_up "there are $count daemons, not 10"
}

converge_unchanged() {
  local before
  before=$(daemons)
  converge | tee "$site/again.log"
  ! grep -qE '[1-9][0-9]* changed' "$site/again.log" || give_up 'something changed'
  [[ $(daemons) == "$before" ]] || give_up 'a daemon restarted'
  echo "Nothing changed, and all $(wc -l <<<"$before") daemons kept running."
}

# Prints, five times a second, how many region servers accept connections.
count_region_servers() {
  local host count
  while sleep 0.2; do
    count=0
    for host in "${workers[@]}"; do
      if (: <>"/dev/tcp/$host/16030") 2>/dev/null; then count=$((count + 1)); fi
    done
    echo "$count"
  done
}

restart_region_servers() {
  local before restarted counts counter
  step 'Changing hbase.regionserver.handler.count from 10 to 12'
  sed -i 's/handler.count: 10/handler.count: 12/' "$site/inventory/classes/role/worker.yml"
  before=$(daemons)
  count_region_servers >"$site/counts" &
  counter=$!
  started+=("$counter")
  converge
  kill "$counter"
  restarted=$(daemons | grep -vxF "$before" | sed 's/:.*//' | xargs)
  counts=$(uniq "$site/counts" | xargs)
  echo "Restarted: $restarted"
  echo "Region servers up, over time: $counts"
  [[ $restarted == "${workers[0]} hbase-regionserver ${workers[1]} hbase-regionserver" ]] || give_up 'wrong restarts'
  [[ $counts == '2 1 2 1 2' ]] || give_up 'they did not restart one at a time'
  read_row
}
