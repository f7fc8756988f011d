require 'digest'

# bigtop_home(PRODUCT, ARCHIVE, SHA256): where an archive is unpacked. Another archive gets another directory, even if
# its file has the same name, and the same one from another mirror keeps its directory if its digest is given.
Puppet::Parser::Functions.newfunction(:bigtop_home, type: :rvalue, arity: 3) do |(product, archive, sha256)|
  "/opt/bigtop/#{product}-#{(sha256.empty? ? Digest::SHA256.hexdigest(archive) : sha256.downcase)[0, 12]}"
end
