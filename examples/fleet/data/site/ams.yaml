profile::base::time::servers: [ntp1.ams.example.com, ntp2.ams.example.com]
