"""Puppet 8's agent, from a Debian 13 system, enrols and converges against our server."""
# needs: throwaway puppet8

import os
from pathlib import Path

from scripts.server.test_puppet_agent import PuppetAgent


class Puppet8Agent(PuppetAgent):
    system = Path(os.environ["PUPPET8_ROOT"])
