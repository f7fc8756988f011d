# frozen_string_literal: true

require 'uri'
require_relative '../../puppet_x/bunraku/repo_file'

Puppet::Type.newtype(:yumrepo) do
  @doc = <<~DOC
    A repository of yum or dnf: one section of a `.repo` file, or of the main configuration file.

    Each property but `descr` is the key of the same name in dnf.conf(5). `absent` removes the key, and a key that the
    resource does not mention is left alone.
  DOC

  ensurable

  newparam(:name, namevar: true) do
    desc "The repository's id, which heads its section."

    validate do |value|
      raise ArgumentError, "'main' is the section of yum's own settings" if value == 'main'
      raise ArgumentError, 'an id is one line, without a closing bracket' unless value.to_s.match?(/\A[^\]\r\n]+\z/)
    end
  end

  newparam(:target) do
    desc <<~DOC
      The file for the repository, which is moved there if it is in another. `.repo` is added to a name that lacks it,
      and a directory that is not a `reposdir` is ignored. By default a new repository goes to `ID.repo`.
    DOC

    defaultto :absent
  end

  patterns = {
    boolean: /\A(true|false|yes|no|1|0)\z/, count: /\A\d+\z/, integer: /\A-?\d+\z/, age: /\A(\d+[dhm]?|never)\z/,
    rate: /\A\d+[kMG]?\z/, rate_or_share: /\A\d+[kMG%]?\z/, failover: /\A(roundrobin|priority)\z/,
    caching: /\A(packages|all|none)\z/
  }

  # The message leaves the URL out, since it may hold a password.
  check_url = lambda do |url|
    next if %w[file ftp http https].include?(URI.parse(url).scheme)

    raise ArgumentError, 'a URL must start with file:, ftp:, http: or https:'
  rescue URI::InvalidURIError
    raise ArgumentError, 'this is not a well-formed URL', cause: nil
  end

  # What a kind of value needs besides its pattern.
  refinements = {
    boolean: proc { munge { |value| value.to_s == 'absent' ? :absent : value.to_s.capitalize } },
    secret: proc { sensitive true },
    url: proc { validate { |value| check_url.call(value.to_s) unless value.to_s == 'absent' } },
    urls: proc { validate { |value| value.to_s.split.each(&check_url) unless value.to_s == 'absent' } },
    # From release 8 on, dnf spells "no proxy" as an empty value.
    proxy: proc do
      validate do |value|
        next if %w[absent _none_].include?(value.to_s) || (value == '' && Facter.value('os.release.major').to_i >= 8)

        check_url.call(value.to_s)
      end
      munge do |value|
        next :absent if value.to_s == 'absent'

        value == '_none_' && Facter.value('os.distro.release.major').to_i >= 8 ? '' : value
      end
    end
  }

  # A new section gets its keys in this order.
  [
    [:descr, :text, 'The name that people see. Its key is `name`.'],
    [:mirrorlist, :url, 'The URL of a list of mirrors.'],
    [:baseurl, :urls, "The repository's URL, or several with white space between."],
    [:enabled, :boolean, 'Whether the repository is used.'],
    [:gpgcheck, :boolean, "Whether packages' signatures are verified."],
    [:payload_gpgcheck, :boolean, "Whether the signatures of packages' payloads are verified."],
    [:repo_gpgcheck, :boolean, "Whether the metadata's signature is verified."],
    [:gpgkey, :urls, 'The URLs of the signing keys, with white space between.'],
    [:mirrorlist_expire, :count, 'Seconds for which the list of mirrors is cached.'],
    [:include, :url, 'The URL of further settings. It is not fetched here.'],
    [:exclude, :text, 'Names or globs of packages to ignore, with spaces between.'],
    [:gpgcakey, :url, 'The URL of the key that vouches for the signing keys.'],
    [:includepkgs, :text, 'Names or globs of the only packages to use, with spaces between.'],
    [:enablegroups, :boolean, "Whether the repository's package groups are used."],
    [:module_hotfixes, :boolean, 'Whether its packages escape the filtering of module streams.'],
    [:failovermethod, :failover, 'How a mirror is chosen: `roundrobin` or `priority`.'],
    [:keepalive, :boolean, 'Whether HTTP connections are reused.'],
    [:retries, :count, 'How often a download is tried again; 0 is without end.'],
    [:http_caching, :caching, 'What HTTP caches may keep: `packages`, `all` or `none`.'],
    [:timeout, :count, 'Seconds to wait for a connection.'],
    [:metadata_expire, :age, 'How long metadata is cached: seconds, a number with `m`, `h` or `d`, or `never`.'],
    [:protect, :boolean, 'Whether the protectbase plugin shields its packages from other repositories.'],
    [:priority, :integer, 'Its rank among repositories; the lowest wins.'],
    [:minrate, :count, 'Bytes a second below which a download times out.'],
    [:throttle, :rate_or_share, 'The highest download rate, in bytes a second with `k`, `M` or `G`, or in `%`.'],
    [:bandwidth, :rate, 'The rate of which `throttle` is a percentage.'],
    [:cost, :count, 'Decides between repositories that have the same package; the lowest wins.'],
    [:proxy, :proxy, "A proxy's URL, or `_none_` to connect directly."],
    [:proxy_username, :text, 'The user name for the proxy.'],
    [:proxy_password, :secret, 'The password for the proxy. It is never logged.'],
    [:s3_enabled, :boolean, 'Whether the S3 plugin fetches from it.'],
    [:sslcacert, :text, 'The path of the CA certificates to trust.'],
    [:sslverify, :boolean, "Whether the server's certificate is verified."],
    [:sslclientcert, :text, "The path of the client's certificate."],
    [:sslclientkey, :text, "The path of the client's key."],
    [:metalink, :url, 'The URL of a metalink file.'],
    [:skip_if_unavailable, :boolean, 'Whether yum goes on when it cannot reach the repository.'],
    [:assumeyes, :boolean, "Whether yum's questions are answered with yes."],
    [:deltarpm_percentage, :count, "The largest delta to use, as a percentage of the package's size."],
    [:deltarpm_metadata_percentage, :count, "The largest delta metadata, as a percentage of the packages' size."],
    [:username, :text, 'The user name for basic authentication.'],
    [:password, :secret, 'The password for basic authentication. It is never logged.']
  ].each do |name, kind, description|
    newproperty(name) do
      desc description
      newvalues(patterns.fetch(kind, /.*/), :absent)
      class_eval(&refinements[kind]) if refinements.key?(kind)

      def property_matches?(current, wanted)
        current == (wanted == :absent ? wanted : PuppetX::Bunraku::RepoFile.as_stored(wanted))
      end
    end
  end
end
