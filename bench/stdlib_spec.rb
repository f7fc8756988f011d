# Debian's stdlib comes without its specs. These have their shape: a group for each function, of short calls.

require 'rspec-puppet'

RSpec.configure { |config| config.module_path = File.expand_path('spec/fixtures/modules') }

{
  'any2array' => ->(n) { [[n], [n]] },
  'basename' => ->(n) { [["/srv/#{n}.conf", '.conf'], n.to_s] },
  'deep_merge' => ->(n) { [[{ 'a' => { 'b' => 1 } }, { 'a' => { 'c' => n } }], { 'a' => { 'b' => 1, 'c' => n } }] },
  'delete' => ->(n) { [[[n, -1], -1], [n]] },
  'pick' => ->(n) { [['', "value #{n}"], "value #{n}"] },
  'prefix' => ->(n) { [[%w[a b], n.to_s], ["#{n}a", "#{n}b"]] },
  'stdlib::end_with' => ->(n) { [["host#{n}", n.to_s], true] },
  'stdlib::ensure' => ->(n) { [["1.#{n}", 'service'], 'stopped'] },
  'stdlib::extname' => ->(n) { [["file.#{n}"], ".#{n}"] },
  'to_json' => ->(n) { [[{ 'n' => n }], %({"n":#{n}})] }
}.each do |name, example|
  describe name do
    it { is_expected.not_to be_nil }

    Array.new(100, &example).each do |arguments, result|
      it { is_expected.to run.with_params(*arguments).and_return(result) }
    end
  end
end
