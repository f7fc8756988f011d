profile::base::packages: [dnf-utils, vim-enhanced]
profile::base::time::config: /etc/chrony.conf
