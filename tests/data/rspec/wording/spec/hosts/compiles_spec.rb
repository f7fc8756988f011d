# frozen_string_literal: true

require_relative '../recorded'

describe 'node.example.com' do
  recorded 'compiles' do |code|
    let(:pre_condition) { code }
    def attempt = catalogue
  end

  recorded 'resources' do |code|
    let(:pre_condition) { code }
    def attempt = catalogue.to_ral
  end
end
