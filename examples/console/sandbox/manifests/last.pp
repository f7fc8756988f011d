# @summary Confines the catalog, once nothing else is left to evaluate.
define sandbox::last () {
  sandbox::confine($title)
}
