Facter.add(:bigtop_service_manager) do
  setcode { File.directory?('/run/systemd/system') ? 'systemd' : 'init' }
end
