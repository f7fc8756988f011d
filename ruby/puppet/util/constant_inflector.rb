# frozen_string_literal: true

module Puppet
  module Util
    # Between foo_bar/baz and FooBar::Baz.
    module ConstantInflector
      module_function

      def file2constant(file) = file.split('/').map { |part| part.split('_').map(&:capitalize).join }.join('::')
      def constant2file(constant) = constant.to_s.gsub(/(?<=[a-z])(?=[A-Z])/, '_').gsub('::', '/').downcase
    end
  end
end
