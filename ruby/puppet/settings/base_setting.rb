# frozen_string_literal: true

module Puppet
  class Settings
    # One setting. `definition` is there for those that Ruby has defined.
    class BaseSetting
      # Puppet's grouping of settings, which has nothing to do with where puppet.conf gives them. The rest are in main.
      SECTIONS = {
        module_tool: %i[forge_authorization module_groups module_repository module_working_dir],
        ca: %i[allow_duplicate_certs autosign ca_name ca_refresh_interval ca_ttl cacert cacrl cadir cakey capub
               cert_inventory crl_refresh_interval csrdir hostcert_renewal_interval keylength serial signeddir],
        application: %i[config config_file_name pidfile sourceaddress],
        environment: %i[config_version manifest modulepath],
        server: %i[basemodulepath bucketdir code default_manifest disable_per_environment_manifest
                   exclude_unchanged_resources fileserverconfig group masterport reportdir reports reporturl
                   server_datadir serverport ssl_client_header ssl_client_verify_header storeconfigs
                   storeconfigs_backend trusted_oid_mapping_file user vendormoduledir yamldir],
        device: %i[deviceconfig devicedir],
        agent: %i[agent_catalog_run_lockfile agent_disabled_lockfile allow_pson_serialization ca_port ca_server
                  classfile client_datadir clientbucketdir clientyamldir default_schedules deviceconfdir
                  fact_name_length_soft_limit fact_value_length_soft_limit graph graphdir http_extra_headers
                  ignoremissingtypes ignoreschedules include_legacy_facts lastrunfile lastrunreport maxwaitforcert
                  maxwaitforlock node_name_fact node_name_value noop number_of_facts_soft_limit payload_soft_limit
                  preferred_serialization_format publicdir puppetdlog report report_include_system_store report_port
                  report_server resourcefile resubmit_facts runinterval runtimeout server server_list splay splaylimit
                  srv_domain statefile statettl top_level_facts_soft_limit transactionstorefile use_cached_catalog
                  use_srv_records usecacheonfailure waitforcert waitforlock write_catalog_summary],
        transaction: %i[evaltrace preprocess_deferred skip_tags summarize tags],
        ldap: %i[ldapattrs ldapbase ldapclassattrs ldapparentattr ldappassword ldapport ldapserver ldapssl
                 ldapstackedattrs ldapstring ldaptls ldapuser],
        parser: %i[max_deprecations max_errors max_warnings strict_variables tasks],
        puppetdoc: %i[document_all]
      }.freeze

      attr_reader :name, :type, :default, :desc, :section

      def initialize(settings, name, definition)
        @settings = settings
        @name = name
        type, @default = definition&.values_at(:type, :default) || Bunraku::Native.describe_setting(name.to_s)
        @type = (type || :string).to_sym
        @default = @default == 'true' if @type == :boolean && @default.is_a?(String)
        @desc = definition ? definition[:desc] : ''
        @section = definition ? definition[:section] : SECTIONS.keys.find { SECTIONS[_1].include?(name) } || :main
      end

      def value(bypass_interpolation = false) = @settings.value(name, nil, bypass_interpolation)
      def print(value) = value
      def deprecated? = name == :configprint
      def inspect = "#<Puppet::Settings::BaseSetting #{name}>"
    end
  end
end
