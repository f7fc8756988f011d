#include "engine/files/source.h"

#include "engine/file_server.h"
#include "engine/run.h"
#include "environment/settings.h"
#include "http/http_client.h"
#include "http/url.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/text.h"

namespace bunraku::engine {
namespace {

/// As in Puppet, a web server may also have its certificate from the site's CA, or ask for this machine's.
HttpReply with_either_trust(const Settings& settings, FunctionRef<HttpReply(HttpClient&)> exchange,
                            const bool& has_begun = false) {
  try {
    HttpClient client(settings);
    return exchange(client);
  } catch (const Error& error) {
    if (error.name() != errors::kHttpTls || has_begun || !is_file(settings.string("localcacert"))) throw;
    TlsFiles tls = TlsFiles::of_site(settings);
    if (is_file(settings.string("hostcert")) && is_file(settings.string("hostprivkey"))) {
      tls = tls.with_own_certificate(settings);
    }
    HttpClient client(settings, std::move(tls));
    return exchange(client);
  }
}

/// By their names in lower case; nothing if the server does not offer the URL.
std::optional<StringMap<std::string>> fetch_headers(const Settings& settings, const std::string& url) {
  constexpr int kForbidden = 403;
  constexpr int kMethodNotAllowed = 405;
  const std::string address = replace_all(url, " ", "%20");
  HttpReply reply = with_either_trust(settings, [&](HttpClient& client) {
    HttpReply head = client.peek({.method = "HEAD", .url = address});
    if (head.status != kForbidden && head.status != kMethodNotAllowed) return head;
    // A signed link may be good only for GET.
    return client.peek({.url = address, .headers = {{"Range", "bytes=0-0"}}});
  });
  return reply.successful() ? std::optional(std::move(reply.headers)) : std::nullopt;
}

void fetch_body(const Settings& settings, const std::string& url, ByteSink sink) {
  bool has_begun = false;
  const auto pass_on = [&](std::string_view piece) {
    has_begun = true;
    sink(piece);
  };
  const HttpReply reply = with_either_trust(
      settings, [&](HttpClient& client) { return client.download({.url = replace_all(url, " ", "%20")}, pass_on); },
      has_begun);
  if (!reply.successful()) {
    throw Error(errors::kHttpFailed, "cannot fetch {}: the server answered {}", url_for_display(url), reply.status);
  }
}

std::optional<time_t> date_in_header(const StringMap<std::string>& headers, std::string_view name) {
  const auto found = headers.find(name);
  return found == headers.end() ? std::nullopt : parse_http_date(found->second);
}

std::optional<Checksum> checksum_in_headers(const StringMap<std::string>& headers, const ChecksumKind& kind) {
  if (const auto found = headers.find(fmt::format("x-checksum-{}", kind.name)); found != headers.end()) {
    if (kind.accepts(found->second)) return Checksum{&kind, ascii_lower(found->second)};
  }
  if (const auto found = headers.find("content-md5"); kind.name == "md5" && found != headers.end()) {
    return Checksum{&kind, hex_encode(base64_decode_lenient(found->second))};
  }
  if (kind.name != "mtime") return std::nullopt;
  // A page that is made for each request is dated at that request, which says nothing of its contents.
  const std::optional<time_t> modified = date_in_header(headers, "last-modified");
  if (!modified || *modified + 1 >= date_in_header(headers, "date").value_or(now().tv_sec)) return std::nullopt;
  return Checksum{&kind, format_utc(*modified, "%F %T UTC")};
}

/// A weak ETag starts with W/, and so never has this form.
std::optional<Checksum> checksum_in_etag(const StringMap<std::string>& headers) {
  const auto found = headers.find("etag");
  const std::string tag = found == headers.end() ? "" : ascii_lower(trim(replace_all(found->second, "\"", "")));
  for (const std::string_view name : {"sha256", "sha1", "md5"}) {
    if (const ChecksumKind* kind = ChecksumKind::named(name); kind->accepts(tag)) return Checksum{kind, tag};
  }
  return std::nullopt;
}

std::optional<SourceFile> find_remote_source(Run& run, std::string_view url, const SourceOptions& options) {
  SourceFile file{.run = &run, .location = std::string(url), .remote = true};
  const auto headers = fetch_headers(run.settings(), file.location);
  if (!headers) return std::nullopt;
  file.status.st_mode = S_IFREG;
  if (options.trusts_etag) {
    file.stated_checksum = checksum_in_etag(*headers);
  } else if (options.checksum != nullptr) {
    file.stated_checksum = checksum_in_headers(*headers, *options.checksum);
  }
  for (const std::string_view name : {"sha256", "sha1", "md5", "mtime"}) {
    if (!file.stated_checksum) file.stated_checksum = checksum_in_headers(*headers, *ChecksumKind::named(name));
  }
  return file;
}

/// What `read` gives for the path and link rules by which a local source is reached now.
template <class Read>
auto at_local_source(const SourceFile& file, const Read& read) {
  const PathRedirect redirect(file.version);
  return PathRedirect::access(file.location, [&](const std::string& path) {
    LinkRules links = file.links;
    if (links.sealed_from != std::string::npos) links.sealed_from += path.size() - file.location.size();
    return read(path, links);
  });
}

PathHandle existing_source(const std::string& path, const LinkRules& links) {
  if (std::optional<PathHandle> found = PathHandle::find(path, links)) return std::move(*found);
  throw Error("missing-source", "the source {} no longer exists", path);
}

}  // namespace

SourceUrl split_source(std::string_view source) {
  const size_t colon = source.find(':');
  if (source.starts_with('/')) return {.scheme = "file", .path = source};
  if (colon == std::string_view::npos) return {.path = source};
  SourceUrl url{.scheme = ascii_lower(source.substr(0, colon)), .path = source.substr(colon + 1)};
  if (url.path.starts_with("//")) {
    const size_t slash = url.path.find('/', 2);
    url.server = url.path.substr(2, slash - 2);
    url.path = slash == std::string_view::npos ? "/" : url.path.substr(slash);
  }
  return url;
}

FileServer* server_for_source(Run& run, std::string_view source) {
  const SourceUrl url = split_source(source);
  return url.scheme == "puppet" && (!url.server.empty() || !run.files().is_local()) ? run.files().server() : nullptr;
}

PathHandle SourceFile::handle() const { return at_local_source(*this, existing_source); }

std::optional<std::string> invalid_source_reason(std::string_view source) {
  const SourceUrl url = split_source(source);
  if (source.find('\0') != std::string_view::npos) return "it holds a NUL byte";
  if (url.scheme.empty() || !url.path.starts_with('/')) return "it is neither an absolute path nor a full URL";
  if (url.scheme == "file" || url.scheme == "puppet" || url.scheme == "http" || url.scheme == "https") {
    return std::nullopt;
  }
  return "a URL must start with puppet:, file:, http: or https:";
}

std::optional<SourceFile> find_source(Run& run, std::string_view source, const SourceOptions& options) {
  if (const auto reason = invalid_source_reason(source))
    throw Error("source-invalid", "cannot use this source: {}", *reason);
  const SourceUrl url = split_source(source);
  if (url.scheme.starts_with("http")) return find_remote_source(run, source, options);
  if (FileServer* server = server_for_source(run, source)) return server->find(source, options);
  const bool served = url.scheme == "puppet";
  std::optional<std::string> path = served ? run.files().locate(url.server, url.path.substr(1)) : std::string(url.path);
  if (!path) return std::nullopt;
  while (path->size() > 1 && path->ends_with('/')) path->pop_back();
  SourceFile file{
      .run = &run, .location = *path, .links = {.follow_last = options.follow_links, .trusted = served, .run = &run}};
  file.version = run.files().version_of(file.location, served);
  const bool exists = at_local_source(file, [&](const std::string& location, const LinkRules& links) {
    const std::optional<PathHandle> handle = PathHandle::find(location, links);
    const std::optional<FileStatus> status = handle ? handle->status() : std::nullopt;
    if (!status) return false;
    file.status = *status;
    file.link_target = S_ISLNK(status->st_mode) ? handle->link_target() : "";
    return true;
  });
  return exists ? std::optional(std::move(file)) : std::nullopt;
}

std::vector<TreeEntry> list_below(const SourceFile& directory, TreeOptions options) {
  return at_local_source(directory, [&](const std::string& path, const LinkRules& links) {
    options.links = links;
    return list_tree(path, options);
  });
}

SourceFile source_below(const SourceFile& directory, std::string_view relative_path, const FileStatus& status) {
  SourceFile file = directory;
  file.location = join_path(directory.location, relative_path);
  file.status = status;
  if (!file.links.follow_last) file.links.sealed_from = std::min(file.links.sealed_from, directory.location.size());
  if (S_ISLNK(status.st_mode)) {
    // Even where links are followed, one that leads nowhere can only be copied.
    file.links.follow_last = false;
    file.link_target = at_local_source(file, [](const std::string& path, const LinkRules& links) {
      return existing_source(path, links).link_target();
    });
  }
  return file;
}

void read_source_file(const SourceFile& file, ByteSink sink) {
  if (file.server != nullptr) {
    file.server->read(file, sink);
  } else if (file.remote) {
    fetch_body(file.run->settings(), file.location, sink);
  } else {
    const Descriptor opened = at_local_source(
        file, [](const std::string& path, const LinkRules& links) { return existing_source(path, links).open_file(); });
    read_pieces(opened.get(), file.location, sink);
  }
}

}  // namespace bunraku::engine
