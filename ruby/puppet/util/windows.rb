# frozen_string_literal: true

module Puppet
  module Util
    # On other systems Puppet has only these names, so that a provider for Windows can be loaded and found unsuitable.
    module Windows
      %i[ADSI File Registry Service SID].each { |name| const_set(name, ::Module.new) }
      %i[ADSIObject User UserProfile Group].each { |name| ADSI.const_set(name, Class.new) }
      SID.const_set(:Principal, Class.new)
      const_set(:EventLog, Class.new)
      Service.const_set(:DEFAULT_TIMEOUT, 30)
    end
  end
end
