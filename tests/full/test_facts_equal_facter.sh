#!/bin/bash
# Compares our facts with Facter's in a throwaway machine: as it is, and then with more to find.
# needs: throwaway puppet facter
# shellcheck source=tests/rig/prelude.sh
. "${RIG:?run this with tests/run}/prelude.sh"
set -o pipefail

# compare LABEL TOOL ARGUMENT...: run `facter` or `puppet` and our counterpart.
compare() {
  local label=$1 ours=("${@:2}")
  [ "$2" = facter ] || ours=("${@:3}")
  ruby "$tests/full/compare_facts.rb" "$label" <("${@:2}") <("$program" "${ours[@]}") || fail "$label"
}

compare 'facter' facter --json --show-legacy
# Without vendored modules, since ours add stdlib's facts.
compare 'puppet facts' puppet facts show --show-legacy --vendormoduledir=

# These links lead nowhere: both ends are in this machine's own network.
ip link add one type veth peer name two
ip address add 192.0.2.5/24 dev one
ip address add 192.0.2.6/24 dev one label one:1
ip address add 169.254.1.1/16 dev two
ip address add 198.51.100.1/25 dev two
ip address add 2001:db8::5/64 dev one nodad
for link in one two; do ip link set "$link" addrgenmode none mtu 1400 up; done
ip route add default via 198.51.100.2
mkdir -p /var/lib/dhcp /etc/ssh /etc/facter/facts.d
printf 'lease {\n  interface "two";\n  option dhcp-server-identifier 198.51.100.2;\n}\n' >/var/lib/dhcp/dhclient.two.leases
echo 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIKeyKeyKeyKeyKeyKeyKeyKeyKeyKeyKeyKeyKeyA root@foo' >/etc/ssh/ssh_host_ed25519_key.pub
printf 'Rack=r7\ntie=a\nkernel=Plan9\nempty=\nspaced = out \n' >/etc/facter/facts.d/a.txt
printf 'tie: b\nbuilt: 2020-01-02 03:04:05\nnested: {list: [1, ~, 2.5]}\n' >/etc/facter/facts.d/b.yaml
printf '#!/bin/sh\necho "{scripted: [1, two]}"\n' >/etc/facter/facts.d/c.sh
chmod +x /etc/facter/facts.d/c.sh
export FACTER_From_Variable=yes
compare 'facter, furnished' facter --json --show-legacy
compare 'puppet facts, furnished' puppet facts show --show-legacy --vendormoduledir=
