# frozen_string_literal: true

module Bunraku
  module Types
    # Lets a Ruby provider, or a module's child of it, hand work to the native provider of the same name. It does so
    # through a resource of its own that is in no catalog. Where the child has its own program or method for one of the
    # native provider's tools, that is used.
    module NativeProvider
      # The class's side.
      module Declaration
        # `tools` are the names of commands, and the programs that the native provider runs for them.
        def native(name, tools = {})
          parent = self
          define_singleton_method(:native_parent) { parent }
          define_singleton_method(:native_tools) { tools }
          optional_commands(tools)
          has_features(Core.declared_features(resource_type, name))
          define_singleton_method(:why_unsuitable) { equal?(parent) ? native_defect.to_s : super() }
          define_singleton_method(:suitable?) { |short = true| equal?(parent) && short ? !native_defect : super(short) }
        end

        # Whether a module's class, and not the parent, has the last word on a method.
        def overrides?(name)
          [singleton_class, self].zip([native_parent.singleton_class, native_parent]).any? do |own, parent|
            own.method_defined?(name) && !parent.ancestors.include?(own.instance_method(name).owner)
          end
        end

        def stand_in(title, attributes, sensitive = [])
          attributes = attributes.merge(provider: "native:#{native_parent.name}")
          Native.resource_create(resource_type.name.to_s, title, Types.plain(attributes), Types.plain(sensitive))
        end

        # What runs the tools for `receiver`, which is this class or an instance. See `delegate_to` in
        # src/ruby/agent/parent_callbacks.cpp.
        def tool_runner(receiver)
          lambda do |(program, *arguments), environment, needs_descriptor|
            command, = native_tools.find { |_, tool| File.basename(tool) == File.basename(program) }
            next [program, *arguments] unless command
            next [program_for(command, program), *arguments] unless overrides?(command) && !needs_descriptor

            Puppet::Util.withenv(environment) { receiver.send(command, *arguments).to_s }
          end
        end

        private

        def native_defect = Native.resource_why_unsuitable(stand_in('/any', {}))

        def program_for(command, usual)
          declared_program(command) == native_tools[command] ? usual : declared_program(command)
        end
      end

      def self.included(provider) = provider.extend(Declaration)

      private

      def native_refresh = Native.resource_refresh(stand_in({}), tool_runner)

      # What a property is now. `wanted` is any value that makes the native type read it.
      def native_state(property, wanted)
        Native.resource_read(stand_in(property => wanted), tool_runner)[property.to_s]
      end

      def native_differs?(property, wanted)
        Native.resource_out_of_sync(stand_in(property => wanted), property.to_s, tool_runner)
      end

      def native_change(property, wanted, others = {}, runner = tool_runner)
        Native.resource_sync(stand_in(others.merge(property => wanted)), property.to_s, runner)
      end

      # What `instances` lists has no resource.
      def stand_in(properties)
        return self.class.stand_in(name, properties) unless resource

        declared = resource.original_parameters.slice(*resource.class.native_parameters)
        attributes = declared.merge(native_attributes, properties).compact
        sensitive = attributes.keys.select { |name| resource.parameter(name)&.sensitive }
        self.class.stand_in(resource.title, attributes, sensitive)
      end

      def tool_runner = self.class.tool_runner(self)
      def native_attributes = {}
    end
  end
end
