profile::base::packages: [apt-listchanges, vim]
profile::base::ssh::service: ssh
