profile::base::time::servers: [ntp1.sin.example.com]
