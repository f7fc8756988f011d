lookup_options:
  profile::base::sysctl:
    merge: hash
  profile::base::packages:
    merge: unique
  profile::db::password:
    convert_to: Sensitive

profile::base::packages: [ca-certificates, curl, git, htop, jq, less, logrotate, lsof, rsync, screen, strace, sudo,
                          sysstat, tcpdump, tmux, tree, unzip, wget, zstd]
profile::base::admins:
  ada: {uid: 2001}
  bea: {uid: 2002, shell: /bin/zsh}
  cho: {uid: 2003}
  dev: {uid: 2004}
  eli: {uid: 2005}
  fay: {uid: 2006}
  gus: {uid: 2007}
  hal: {uid: 2008}
  ida: {uid: 2009}
  jun: {uid: 2010}
  kai: {uid: 2011}
  lou: {uid: 2012}
profile::base::sysctl:
  fs.file-max: 1048576
  fs.protected_hardlinks: 1
  fs.protected_symlinks: 1
  kernel.dmesg_restrict: 1
  kernel.kptr_restrict: 2
  kernel.panic: 10
  net.core.somaxconn: 1024
  net.ipv4.conf.all.accept_redirects: 0
  net.ipv4.conf.all.rp_filter: 1
  net.ipv4.tcp_syncookies: 1
  net.ipv6.conf.all.accept_ra: 0
  vm.swappiness: 10
profile::base::monitoring::checks:
  clock: check_ntp_time -H localhost
  disk: check_disk -w 20% -c 10%
  inodes: check_disk -W 20% -K 10%
  load: check_load -r -w 2 -c 4
  processes: check_procs -w 600 -c 900
  swap: check_swap -w 50% -c 20%
  users: check_users -w 10 -c 20
  zombies: check_procs -s Z -w 5 -c 10
profile::base::time::servers: [0.pool.ntp.org, 1.pool.ntp.org]
