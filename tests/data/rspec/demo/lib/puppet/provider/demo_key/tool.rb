Puppet::Type.type(:demo_key).provide(:tool) do
  commands tool: 'demo-tool-that-is-not-installed'
end
