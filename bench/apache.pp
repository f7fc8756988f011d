# One virtual host. For compiling only: never apply it.
include apache
apache::vhost { 'www.example.com': port => 80, docroot => '/srv/www' }
