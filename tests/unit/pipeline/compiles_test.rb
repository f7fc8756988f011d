# frozen_string_literal: true

# Tests of Bunraku.compile. compile_node_test.cpp runs them in its environment.
module CompilesTest
  class << self
    def failures
      @failures = []
      singleton_methods.grep(/\Atest_/).each { |test| send(test) }
      @failures
    end

    def test_catalog
      catalog = Bunraku.compile('include m', node: 'web.example.com')
      expect ['web.example.com', 'production'], catalog.values_at('name', 'environment')
      expect ['Notify', 'm', { 'message' => 'from the module' }],
             catalog['resources'].last.values_at('type', 'title', 'parameters')
    end

    def test_facts_and_trusted_data
      facts = { 'os' => { 'family' => +'Debian' }, kernel: 'Linux' }
      expect 'Debian Linux web', message('"${facts[os][family]} ${kernel} ${trusted[certname]}"', facts:)
      expect false, facts['os']['family'].frozen?
      expect 'BSD', message(%(inline_template('<%= Facter.value(:kernel) %>')), facts: { kernel: 'BSD' })
      expect nil, message('$facts[kernel]')
      expect 'db', message('$trusted[certname]', trusted: { 'certname' => 'db' })
    end

    def test_errors
      error = error_of("class a { }\nfail('on purpose')")
      expect [nil, 2], [error.file, error.line]
      expect true, error.message.include?('on purpose') && error.diagnostic.include?("2 | fail('on purpose')")
      expect 'unknown-class', error_of('include a').name
      expect 'calls.pp', File.basename(error_of('include m::calls').file)
      expect true, error_of(%(inline_template('<% raise "in Ruby" %>'))).message.include?('in Ruby')
      expect 'ruby-argument', error_of(nil).name
      expect 1, message('1')
    end

    def test_no_compile_inside_another
      expect true, error_of('m::nest()').message.include?('cannot start inside another')
    end

    private

    def expect(wanted, got)
      @failures << "#{caller(1, 1).first}: #{got.inspect} is not #{wanted.inspect}" unless wanted == got
    end

    def message(expression, **node)
      Bunraku.compile("notify { n: message => #{expression} }", node: 'web', **node)['resources'].last
             .dig('parameters', 'message')
    end

    def error_of(code)
      Bunraku.compile(code, node: 'web')
    rescue Bunraku::CompileError => e
      e
    end
  end
end
