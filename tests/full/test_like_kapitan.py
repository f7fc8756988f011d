"""References, queries and removed applications in random inventories, against kapicorp-reclass from PyPI."""

from rig import run, scratch_directory
from scripts.classify.test_like_reclass import LikeReclass


class LikeKapitan(LikeReclass):
    count = 1000
    kapitan = True

    def interpreter(self):
        venv = scratch_directory()
        run(["/usr/bin/python3", "-m", "venv", venv])
        if run([venv / "bin/pip", "install", "--quiet", "kapicorp-reclass==2.0.0"], None).returncode != 0:
            self.skipTest("PyPI cannot be reached")
        return str(venv / "bin/python")
