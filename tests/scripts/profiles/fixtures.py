"""A stand-in for an installed Puppet: only the files that say what it is."""

import os
from unittest import mock

from rig import scratch_directory, write


def install(test, version=None, openvox=False, facter="5.1.0"):
    """The programs that the test starts from now on find this all-in-one package, or without a version, none."""
    prefix = scratch_directory() / "puppet"
    library = prefix / "lib/ruby/vendor_ruby"
    if version:
        name = "  IMPLEMENTATION = 'openvox'\n" if openvox else ""
        write(library / "puppet/version.rb", f"module Puppet\n  PUPPETVERSION = '{version}'\n{name}end\n")
        write(library / "facter/version.rb", f"module Facter\n  VERSION = '{facter}' unless defined?(VERSION)\nend\n")
        write(prefix / "VERSION", f"{version}\n")
    test.enterContext(mock.patch.dict(os.environ, BUNRAKU_INSTALLED_PUPPET=str(library) if version else ""))
