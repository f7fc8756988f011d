# frozen_string_literal: true

# Short ways to define methods, which every object has in Puppet.
class Object
  def meta_eval(&) = singleton_class.instance_eval(&)
  def meta_def(name, &) = define_singleton_method(name, &)
  def meta_undef(name) = singleton_class.remove_method(name)
  def class_def(name, &) = define_method(name, &)
end
