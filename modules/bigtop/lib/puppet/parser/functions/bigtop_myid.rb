# bigtop_myid(ENSEMBLE, NAMES): the position in ENSEMBLE, from 1, of the one member that is among this node's NAMES.
Puppet::Parser::Functions.newfunction(:bigtop_myid, type: :rvalue, arity: 2) do |(ensemble, names)|
  members = Array(ensemble).map(&:downcase)
  names = names.reject(&:empty?).map(&:downcase).uniq
  own = members == ['localhost'] ? [0] : members.each_index.select { |index| names.include?(members[index]) }
  unless own.size == 1 && members.uniq == members
    raise Puppet::ParseError, "the ZooKeeper ensemble (#{members.join(', ')}) must name each member once, " \
                              "this node among them (#{names.join(', ')})"
  end
  (own.first + 1).to_s
end
