Puppet::Functions.create_function(:'demo::collect') do
  dispatch :collect do
    param 'Iterable', :items
    optional_block_param
  end

  def collect(items)
    return call_function('join', items, '+') unless block_given?

    found = []
    Puppet::Pops::Types::Iterable.asserted_iterable(self, items).each { |item| found << yield(item) }
    found
  end
end
