# Shows what the node is given.
class demo::node (String $path) {
  notify { 'seen': message => getvar($path) }
}
