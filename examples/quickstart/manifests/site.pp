# The script `demo` sets this fact to a scratch directory. The class's other parameters come from Hiera.
node default {
  class { 'website':
    root => $facts['demo_folder'],
  }
}
