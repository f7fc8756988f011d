# The machine that all fact sets share: a small virtual one, named foo.example.com. The core resolvers read these files
# and programs in place of real ones. systems.yaml adds each operating system.
interfaces:
  lo:
    mtu: 65536
    addresses: {"127.0.0.1": "255.0.0.0", "::1": "ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff"}
  eth0:
    mtu: 1500
    mac: "02:00:00:00:00:01"
    addresses: {"10.0.2.15": "255.255.255.0", "fe80::ff:fe00:1": "ffff:ffff:ffff:ffff::"}

# What each prints, whatever its arguments.
programs:
  uname: x86_64
  virt-what: kvm

# These describe the process that gathers facts, so no file has them.
facts:
  augeas: {version: 1.14.1}
  identity: {gid: 0, group: root, privileged: true, uid: 0, user: root}
  path: /usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:/opt/puppetlabs/bin
  ruby: {platform: x86_64-linux, sitedir: /opt/puppetlabs/puppet/lib/ruby/site_ruby/3.2.0, version: 3.2.5}
  timezone: UTC

files:
  # Nobody has the private halves.
  /etc/ssh/ssh_host_rsa_key.pub: ssh-rsa AAAAB3NzaC1yc2EAAAADAQABAAABAQC+zazCzjPwwDIowsilLgIcyTpUS0+uk2hmVgx6prprMaiOU0LbqTPpF5CQGug6RhNIrTWF5cIhkjV6bPvpgqLQZZcmWB9W4NUqFwVqpwuUSoLwMtVOW9mdo1L8QcrVBE1z138l70NgmFXGcMhml6v5QMXr3MucbeEX338XqnSq7ZpifBHSEK6xcZJR5wG9iv2hl+hIfnpnBTcNGMeM8qf8DSX57Hpp4T4klXZM7yV+3JDAAd4HE8NmoMlcue4EC5vAOIunwS9TzU8GBd4W85rhsPibZqLPrCgSnZsqiTN7sTIM5io0IoAsBH42etpLDmGlrlUwV/w9smMjWJHHXjZF
  /etc/ssh/ssh_host_ecdsa_key.pub: ecdsa-sha2-nistp256 AAAAE2VjZHNhLXNoYTItbmlzdHAyNTYAAAAIbmlzdHAyNTYAAABBBAZF8c7mt06zrzodxOSNIyUnNrdX/Y2RD3xDf6vDxdCHnz9yvit+j4X9H1KJRZ5BgrL3xDtPviCS3pp4lwbXAbg=
  /etc/ssh/ssh_host_ed25519_key.pub: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAICthMUXMvRnrrCABV7zCFp7dgAbcvVNY+Q/ydi9oIpmM
  /proc/cpuinfo: |
    processor : 0
    model name : Intel(R) Xeon(R) Processor
    cpu MHz : 2400.000
    physical id : 0
    flags : abm avx avx2 bmi1 bmi2 cmov cx16 cx8 f16c fma fpu fxsr lahf_lm lm mmx movbe popcnt sse2 sse4_1 sse4_2 ssse3 syscall xsave
    processor : 1
    model name : Intel(R) Xeon(R) Processor
    cpu MHz : 2400.000
    physical id : 0
    flags : abm avx avx2 bmi1 bmi2 cmov cx16 cx8 f16c fma fpu fxsr lahf_lm lm mmx movbe popcnt sse2 sse4_1 sse4_2 ssse3 syscall xsave
  /proc/filesystems: "\tvfat\n\txfs"
  /proc/loadavg: 0.25 0.15 0.05
  /proc/meminfo: |
    MemTotal: 2000000 kB
    MemAvailable: 1600000 kB
    SwapTotal: 2097148 kB
    SwapFree: 2097148 kB
  /proc/net/if_inet6: |
    00000000000000000000000000000001 01 80 10 80 lo
    fe80000000000000000000fffe000001 02 40 20 80 eth0
  /proc/self/mounts: |
    /dev/sda1 / xfs rw,relatime,attr2,inode64,noquota 0 0
    devtmpfs /dev devtmpfs rw,nosuid,mode=755 0 0
    tmpfs /dev/shm tmpfs rw,nosuid,nodev 0 0
    tmpfs /run tmpfs rw,nosuid,nodev,mode=755 0 0
    selinuxfs /sys/fs/selinux selinuxfs rw,relatime 0 0
  /proc/uptime: 300.00 500.00
  /run/systemd/netif/leases/2: SERVER_ADDRESS=10.0.2.2
  /run/udev/data/b8:1: |
    E:ID_FS_TYPE=xfs
    E:ID_FS_UUID=00000000-0000-4000-8000-000000000001
    E:ID_PART_ENTRY_TYPE=0x83
    E:ID_PART_ENTRY_UUID=0000000a-01
  /sys/block/sda/device/model: QEMU HARDDISK
  /sys/block/sda/device/serial: QM00001
  /sys/block/sda/device/vendor: ATA
  /sys/block/sda/sda1/dev: "8:1"
  /sys/block/sda/sda1/size: "83884032"
  /sys/block/sda/size: "83886080"
  /sys/class/dmi/id/bios_date: 04/01/2014
  /sys/class/dmi/id/bios_vendor: SeaBIOS
  /sys/class/dmi/id/bios_version: 1.16.3
  /sys/class/dmi/id/board_name: Q35
  /sys/class/dmi/id/board_serial: "0"
  /sys/class/dmi/id/board_vendor: QEMU
  /sys/class/dmi/id/chassis_type: "1"
  /sys/class/dmi/id/product_name: Standard PC (Q35 + ICH9, 2009)
  /sys/class/dmi/id/product_serial: "0"
  /sys/class/dmi/id/product_uuid: 00000000-0000-4000-8000-000000000002
  /sys/class/dmi/id/product_version: pc-q35-9.0
  /sys/class/dmi/id/sys_vendor: QEMU
  /sys/class/net/eth0/device/vendor: "0x8086"
  /sys/class/net/eth0/duplex: full
  /sys/class/net/eth0/operstate: up
  /sys/class/net/eth0/speed: "1000"
  /sys/class/net/lo/operstate: unknown
  /sys/devices/system/cpu/cpu0/topology/physical_package_id: "0"
  /sys/devices/system/cpu/cpu0/topology/thread_siblings_list: "0"
  /sys/devices/system/cpu/cpu1/topology/physical_package_id: "0"
  /sys/devices/system/cpu/cpu1/topology/thread_siblings_list: "1"
