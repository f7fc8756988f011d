require 'yaml'

# A Hiera backend that looks for `a::b` in the file a.yaml of a directory, and for any other key in common.yaml.
Puppet::Functions.create_function(:'sitelib::by_module') do
  dispatch :by_module do
    param 'String[1]', :key
    param 'Hash', :options
    param 'Puppet::LookupContext', :context
  end

  def by_module(key, options, context)
    path = File.join(options['path'], "#{key.include?('::') ? key.split('::').first : 'common'}.yaml")
    context.not_found unless File.exist?(path)
    data = context.cached_file_data(path) { |text| YAML.safe_load(text) }
    context.not_found unless data.key?(key)
    context.interpolate(data[key])
  end
end
