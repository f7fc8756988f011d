# Shows its title and options.
define demo::site (Hash $options = {}) {
  notify { "site ${title}": message => $options }
}
