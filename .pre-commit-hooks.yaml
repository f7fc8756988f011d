# For https://pre-commit.com. It runs the bunraku that is in the search path; docs/previews.md shows how to use it.
- id: bunraku-check
  name: bunraku check
  description: Validate a Puppet control repository, and compile every node.
  entry: bunraku check
  language: system
  pass_filenames: false
  # Deleting a file can break a node too, and pre-commit counts no deleted file.
  always_run: true
