class bare inherits bare::params {
  class inner ($a) {
    class innermost () {}
  }
}
