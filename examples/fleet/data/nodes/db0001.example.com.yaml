profile::base::time::servers: [gps.ams.example.com]
