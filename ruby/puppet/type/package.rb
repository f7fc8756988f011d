# frozen_string_literal: true

# The type is native. Asking for it makes its Ruby class.
Puppet::Type.type(:package)
