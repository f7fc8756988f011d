Puppet::Functions.create_function(:'sitelib::to_ini') do
  dispatch :to_ini do
    param 'Hash[String, Data]', :settings
  end

  def to_ini(settings)
    settings.sort.map { |key, value| "#{key} = #{Array(value).join(', ')}\n" }.join
  end
end
