# shellcheck shell=bash
# Test hosts on one machine, for a bash script that runs as root inside tests/throwaway.
#
# Each host has its own network, mount, UTS, IPC and process namespaces, an overlay of the throwaway machine's files,
# and a real sshd with its own key. All are on one bridge with the caller, and every name resolves everywhere.
#
#   . examples/hosts/hosts.sh
#   trap hosts_stop EXIT
#   hosts_start zk1.example.com zk2.example.com
#   ssh -F "$HOSTS_SSH_CONFIG" zk1.example.com hostname
#   host_run zk2.example.com cat /etc/hostname
#
# A host sees the files that exist when it starts, but not mounts made inside the throwaway machine: keep on a tmpfs
# what the hosts must not see. What a host writes is its own, and is held in memory.
#
# With HOSTS_SYSTEMD=true, the first process of each host is the real systemd. That also needs cgroup2.

HOSTS_DIRECTORY=/run/test-hosts
HOSTS_SSH_CONFIG=$HOSTS_DIRECTORY/ssh_config
HOSTS_KNOWN_HOSTS=$HOSTS_DIRECTORY/known_hosts
HOSTS_NETWORK=10.88.0
: "${HOSTS_SYSTEMD:=false}"
# The caller, as the hosts know it.
HOSTS_CONTROLLER=controller.example.com
HOSTS_CONTROLLER_ADDRESS=$HOSTS_NETWORK.1

hosts_library=$(realpath "${BASH_SOURCE[0]}")
hosts_bridge=hosts0
# With systemd: the cgroup that holds one for each host.
hosts_cgroup=
# By host name: its address, our `unshare` process, and the first process inside it.
declare -gA hosts_addresses=() hosts_keepers=() hosts_inits=()

# Whether this is a throwaway machine, whose files and network may be changed.
hosts_in_throwaway() {
  [ "$(stat -f -c %T /)" = overlayfs ] && grep -qa 'throwaway.--inside' /proc/1/cmdline
}

# Whether hosts can be made here. If not, it prints why.
hosts_possible() (
  hosts_in_throwaway || { echo 'test hosts are made only inside tests/throwaway'; exit 1; }
  [ -x /usr/sbin/sshd ] || { echo 'test hosts need the package openssh-server'; exit 1; }
  # shellcheck disable=SC2016  # The inner shell expands these.
  unshare --mount --net sh -ec '
    ip link add bridge0 type bridge
    ip link add left0 type veth peer name right0
    mount -t tmpfs tmpfs /mnt
    mkdir /mnt/changed /mnt/work /mnt/root
    mount -t overlay overlay -o lowerdir=/,upperdir=/mnt/changed,workdir=/mnt/work /mnt/root' 2>/dev/null ||
    { echo 'test hosts need bridges, veth devices, and an overlay on an overlay'; exit 1; }
)

# hosts_start NAME...: makes the hosts, and returns when each accepts connections. Call it once.
hosts_start() {
  local name number=10
  hosts_possible >&2 || return 1
  for name; do hosts_addresses[$name]=$HOSTS_NETWORK.$((++number)); done
  hosts_prepare_controller "$@" || return 1
  ! $HOSTS_SYSTEMD || hosts_prepare_cgroup || return 1
  for name; do hosts_create "$name" || return 1; done
  for name; do ! $HOSTS_SYSTEMD || hosts_start_sshd_unit "$name" || return 1; done
  for name; do hosts_await "$name" "${hosts_addresses[$name]}" || return 1; done
}

# host_run NAME COMMAND [ARG...]: runs a command as root on a host, without ssh.
host_run() {
  nsenter --target "${hosts_inits[$1]}" --mount --net --uts --ipc --pid --root --wd "${@:2}"
}

# host_address NAME
host_address() { echo "${hosts_addresses[$1]}"; }

# host_root NAME: the directory in which the caller finds the host's files.
host_root() { echo "$HOSTS_DIRECTORY/$1/root"; }

# host_changes NAME: the directory that holds only what has been written on the host.
host_changes() { echo "$HOSTS_DIRECTORY/$1/changed"; }

# host_link NAME up|down: plugs the host's cable in, or pulls it.
host_link() { ip link set "host${hosts_addresses[$1]##*.}" "$2"; }

# Ends the hosts and every process on them, and drops their files.
hosts_stop() {
  local name
  for name in "${!hosts_keepers[@]}"; do
    kill -KILL "${hosts_inits[$name]:-${hosts_keepers[$name]}}" 2>/dev/null || true
    wait "${hosts_keepers[$name]}" 2>/dev/null || true
  done
  # The cgroups are the real machine's, and would outlast the throwaway one.
  [ -z "$hosts_cgroup" ] || find "$hosts_cgroup" -depth -type d -exec rmdir {} +
  if [ ${#hosts_addresses[@]} -gt 0 ]; then
    ip link delete "$hosts_bridge"
    umount --lazy "$HOSTS_DIRECTORY"
  fi
  hosts_addresses=() hosts_keepers=() hosts_inits=() hosts_cgroup=
}

# The rest is internal.

hosts_prepare_controller() {
  local name
  mkdir -p "$HOSTS_DIRECTORY" && mount -t tmpfs -o mode=700 tmpfs "$HOSTS_DIRECTORY" &&
    ip link add "$hosts_bridge" type bridge &&
    ip address add "$HOSTS_CONTROLLER_ADDRESS/24" dev "$hosts_bridge" &&
    ip link set "$hosts_bridge" up &&
    ssh-keygen -q -t ed25519 -N '' -f "$HOSTS_DIRECTORY/key" || return 1
  {
    echo "$HOSTS_CONTROLLER_ADDRESS $HOSTS_CONTROLLER ${HOSTS_CONTROLLER%%.*} puppet"
    for name; do echo "${hosts_addresses[$name]} $name ${name%%.*}"; done
  } >"$HOSTS_DIRECTORY/names"
  cat "$HOSTS_DIRECTORY/names" >>/etc/hosts
  cat >"$HOSTS_SSH_CONFIG" <<END
User root
IdentityFile $HOSTS_DIRECTORY/key
IdentitiesOnly yes
UserKnownHostsFile $HOSTS_KNOWN_HOSTS
StrictHostKeyChecking yes
# The default exchange costs a tenth of a second for each connection.
KexAlgorithms curve25519-sha256
# The tests hide this machine's Puppet with it.
SendEnv BUNRAKU_INSTALLED_PUPPET
END
}

hosts_prepare_cgroup() {
  local all=$HOSTS_DIRECTORY/cgroups
  mkdir "$all" && mount -t cgroup2 cgroup2 "$all" &&
    hosts_cgroup=$(mktemp -d "$all$(sed -n 's/^0:://p' /proc/self/cgroup)/test-hosts-XXXXXX")
}

# hosts_mount NAME
hosts_mount() {
  local directory=$HOSTS_DIRECTORY/$1 point
  # tests/throwaway gives the project an overlay of its own if it lies on another file system.
  for point in / $(stat -c %m "$hosts_library" | grep -vx /); do
    mkdir -p "$directory/root" "$directory/changed$point" "$directory/work${point//\//-}"
    mount -t overlay overlay "$directory/root$point" \
      -o "lowerdir=$point,upperdir=$directory/changed$point,workdir=$directory/work${point//\//-}" || return 1
  done
  chmod 755 "$directory/root"
}

# hosts_configure NAME: its names and its sshd. The caller's key lets in any user that the host has.
hosts_configure() {
  local root
  root=$(host_root "$1")
  echo "${1%%.*}" >"$root/etc/hostname"
  { echo '127.0.0.1 localhost'; cat "$HOSTS_DIRECTORY/names"; } >"$root/etc/hosts"
  # What the real machine runs at each login has no place on a test host.
  rm -rf "$root/root/.bashrc" "$root/root/.ssh"
  mkdir -p "$root/run/sshd"
  install -m 644 "$HOSTS_DIRECTORY/key.pub" "$root/etc/ssh/authorized_keys"
  ssh-keygen -q -t ed25519 -N '' -f "$root/etc/ssh/test_host_key" || return 1
  echo "$1,${1%%.*},${hosts_addresses[$1]} $(cat "$root/etc/ssh/test_host_key.pub")" >>"$HOSTS_KNOWN_HOSTS"
  cat >"$root/etc/ssh/sshd_config" <<END
HostKey /etc/ssh/test_host_key
AuthorizedKeysFile /etc/ssh/authorized_keys
PermitRootLogin prohibit-password
PasswordAuthentication no
KbdInteractiveAuthentication no
MaxStartups 100
AcceptEnv BUNRAKU_INSTALLED_PUPPET
Subsystem sftp internal-sftp
END
}

# hosts_create NAME
hosts_create() {
  local name=$1 address=${hosts_addresses[$1]} directory=$HOSTS_DIRECTORY/$1 keeper init=
  local link=host${address##*.}
  hosts_mount "$name" && hosts_configure "$name" && mkfifo "$directory/wired" || return 1
  # shellcheck disable=SC2016  # The inner shell expands these.
  setsid unshare --mount --net --uts --ipc --pid --fork --kill-child \
    bash -ec '. "$0"; hosts_boot "$@"' "$hosts_library" "$name" "$address" "$hosts_cgroup" \
    </dev/null >"$directory/log" 2>&1 &
  keeper=$!
  hosts_keepers[$name]=$keeper
  until [ -n "$init" ]; do
    kill -0 "$keeper" || { cat "$directory/log" >&2; return 1; }
    init=$(pgrep --parent "$keeper") || sleep 0.01
  done
  hosts_inits[$name]=$init
  ip link add "$link" master "$hosts_bridge" up type veth peer name eth0 netns "$init" && echo >"$directory/wired"
}

# hosts_boot NAME ADDRESS CGROUP: the first process of a host.
hosts_boot() {
  local root
  root=$(host_root "$1")
  read -r <"$HOSTS_DIRECTORY/$1/wired"
  hostname "${1%%.*}"
  ip link set lo up
  ip address add "$2/24" dev eth0
  ip link set eth0 up
  ip route add default via "$HOSTS_CONTROLLER_ADDRESS"
  mount -t proc proc "$root/proc"
  mount -t sysfs -o ro sysfs "$root/sys"
  mount --rbind /dev "$root/dev"
  mount -t tmpfs tmpfs "$root/dev/shm"
  if [ -n "$3" ]; then
    mkdir "$3/$1"
    echo $$ >"$3/$1/cgroup.procs"
    exec unshare --cgroup chroot "$root" "$(dirname "$hosts_library")/../../tests/systemd-host" --boot
  fi
  # The shell stays, to collect the daemons that end.
  exec chroot "$root" env -i /bin/bash -c '/usr/sbin/sshd -D -e & while :; do sleep infinity; done'
}

# hosts_start_sshd_unit NAME: systemd takes no orders until it has booted.
hosts_start_sshd_unit() {
  local deadline=$((SECONDS + 120))
  until [[ $(host_run "$1" systemctl is-system-running 2>/dev/null) =~ ^(running|degraded)$ ]]; do
    if [ $SECONDS -ge $deadline ] || ! kill -0 "${hosts_keepers[$1]}"; then
      echo "systemd did not boot on $1:" | cat - "$HOSTS_DIRECTORY/$1/log" >&2
      return 1
    fi
    sleep 0.05
  done
  host_run "$1" systemd-run --quiet --unit test-sshd --property RuntimeDirectory=sshd /usr/sbin/sshd -D -e
}

# hosts_await NAME ADDRESS
hosts_await() {
  local deadline=$((SECONDS + 120))
  until (: <>"/dev/tcp/$2/22") 2>/dev/null; do
    if [ $SECONDS -ge $deadline ] || ! kill -0 "${hosts_keepers[$1]}"; then
      echo "the sshd of $1 did not start:" >&2
      cat "$HOSTS_DIRECTORY/$1/log" >&2
      return 1
    fi
    sleep 0.05
  done
}
