# Sources on a web server: by date, by checksum header, through a redirect, without HEAD, and missing.
. "${LIB:?}/prelude.sh"
put /srv/server.rb <<'EOF'
require 'digest'
require 'socket'
server = TCPServer.new('127.0.0.1', 8099)
File.write('/srv/ready', '')
loop do
  client = server.accept
  verb, path = client.gets.split
  nil until client.gets.strip.empty?
  body = "body of #{path}\n"
  dated = 'Last-Modified: Wed, 01 Jan 2020 10:00:00 GMT'
  status, header = case path
                   when '/dated' then [200, dated]
                   when '/summed' then [200, "X-Checksum-Sha256: #{Digest::SHA256.hexdigest(body)}"]
                   when '/md5' then [200, "Content-MD5: #{Digest::MD5.base64digest(body)}"]
                   when '/lying' then [200, "X-Checksum-Sha256: #{'0' * 64}"]
                   when '/moved' then [302, 'Location: http://127.0.0.1:8099/dated']
                   when '/headless' then [verb == 'HEAD' ? 405 : 200, dated]
                   else [404, dated]
                   end
  client.write("HTTP/1.1 #{status} X\r\n#{header}\r\nContent-Length: #{body.size}\r\nConnection: close\r\n\r\n#{body unless verb == 'HEAD'}")
  client.close
end
EOF
ruby /srv/server.rb >&2 &
until [ -e /srv/ready ]; do sleep 0.1; done
unset http_proxy HTTP_PROXY https_proxy HTTPS_PROXY all_proxy ALL_PROXY
manifest <<'EOF'
['dated', 'summed', 'md5', 'lying', 'moved', 'headless', 'missing'].each |$name| {
  file { "/srv/t/${name}": source => "http://127.0.0.1:8099/${name}" }
}
EOF
apply
apply
show ./*
kill $!
