# @summary Keeps all that a catalog manages inside a directory, so that any user can apply it.
#
# It is a defined type, and so is evaluated after the node's classes.
define sandbox () {
  # Some of those classes' own defined types are still waiting.
  sandbox::last { $title: }
}
