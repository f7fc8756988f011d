#include "value/uri.h"

#include <tuple>

#include "support/error.h"
#include "support/number_text.h"
#include "support/regex.h"
#include "support/text.h"
#include "value/display.h"

namespace bunraku {
namespace {

using UriString = std::optional<std::string>;

constexpr std::pair<std::string_view, UriString Uri::Parts::*> kUriStringParts[] = {
    {"scheme", &Uri::Parts::scheme}, {"userinfo", &Uri::Parts::userinfo}, {"host", &Uri::Parts::host},
    {"path", &Uri::Parts::path},     {"query", &Uri::Parts::query},       {"fragment", &Uri::Parts::fragment},
    {"opaque", &Uri::Parts::opaque},
};

std::optional<int64_t> usual_port(const UriString& scheme) {
  constexpr std::pair<std::string_view, int64_t> kPorts[] = {{"http", 80},  {"https", 443}, {"ftp", 21},
                                                             {"ldap", 389}, {"ldaps", 636}, {"ws", 80}};
  for (const auto& [name, port] : kPorts) {
    if (scheme == name) return port;
  }
  return std::nullopt;
}

/// Whether `text` has only escapes, RFC 3986's unreserved characters and sub-delimiters, and those in `also`.
bool has_uri_characters(const UriString& text, std::string_view also) {
  return !text || Regex::get(fmt::format(R"(\A(?:%\h\h|[-\w.~!$&'()*+,;={}])*\z)", also)).matches(*text);
}

bool is_uri_host(const UriString& host) {
  if (!host || !host->starts_with('[')) return has_uri_characters(host, "");
  return Regex::get(R"(\A\[(?:\h*:[\h:]*:[\h.]*|v\h+\.[^\]]+)\]\z)").matches(*host);
}

bool has_valid_characters(const Uri::Parts& parts) {
  return has_uri_characters(parts.userinfo, ":") && is_uri_host(parts.host) && has_uri_characters(parts.path, ":@/") &&
         has_uri_characters(parts.fragment, ":@/?") &&
         !Regex::get(R"(%\H\H|[^[:ascii:]])").matches(parts.query.value_or(""));
}

/// A query may hold any ASCII, and Ruby escapes what does not belong there.
std::string escaped_query(std::string_view query) {
  std::string escaped;
  for (const char c : query) {
    if (c == '\t' || c == '\r' || c == '\n') continue;
    escaped += c <= ' ' || c > '~' || contains("\"#'<>`", c) ? fmt::format("%{:02X}", c) : std::string(1, c);
  }
  return escaped;
}

/// What Ruby, and its classes for particular schemes, make of the parts.
Value uri_from(Uri::Parts parts) {
  if (parts.scheme) parts.scheme = ascii_lower(*parts.scheme);
  if (parts.query) parts.query = escaped_query(*parts.query);
  if (parts.userinfo == "") parts.userinfo.reset();
  if (!parts.port) parts.port = usual_port(parts.scheme);
  if (parts.scheme == "ftp" && parts.path) parts.path = std::string(without_prefix(*parts.path, "/"));
  if (parts.scheme == "file") {
    if (!parts.host || parts.host == "localhost") parts.host = "";
    parts.userinfo.reset();
    parts.port.reset();
  }
  return Value::make<Uri>(std::move(parts));
}

std::optional<Uri::Parts> read_uri(std::string_view text) {
  const Regex& shape = Regex::get(R"(\A(?:([A-Za-z][-+.A-Za-z0-9]*):)?)"
                                  R"((?://(?:([^/?#@]*)@)?(\[[^\]]*\]|[^/?#:]*)(?::(\d*))?(?=[/?#]|\z))?)"
                                  R"(([^?#]*)(?:\?([^#]*))?(?:#(.*))?\z)");
  const std::optional<Match> match = shape.search(text);
  if (!match) return std::nullopt;
  const auto group = [&](size_t number) { return UriString(match->group(number)); };
  const std::string path = group(5).value_or("");
  Uri::Parts parts{.scheme = group(1),
                   .userinfo = group(2),
                   .host = group(3),
                   .path = path,
                   .query = group(6),
                   .fragment = group(7)};
  const bool misread =
      (!parts.host && path.starts_with("//")) || (!parts.scheme && contains(path.substr(0, path.find('/')), ":"));
  const std::string port = group(4).value_or("");
  parts.port = ruby_integer(port, 10);
  if (misread || !has_valid_characters(parts) || (!port.empty() && !parts.port)) return std::nullopt;
  if (parts.scheme && !path.empty() && path[0] != '/') {
    parts.opaque = parts.query ? path + "?" + *parts.query : path;
    parts.path = parts.query = std::nullopt;
  }
  return parts;
}

/// RFC 3986, sections 5.2.3 and 5.2.4.
std::string merged_path(std::string_view base, std::string_view reference) {
  if (reference.empty()) return std::string(base);
  const std::string_view directory = reference.starts_with('/') ? "" : base.substr(0, base.rfind('/') + 1);
  const std::string whole = std::string(directory) + std::string(reference);
  const std::vector<std::string_view> segments = split(without_prefix(whole, "/"), "/");
  std::vector<std::string> kept;
  for (const std::string_view segment : segments) {
    if (segment == ".." && !kept.empty()) kept.pop_back();
    if (segment != ".." && segment != ".") kept.emplace_back(segment);
  }
  if (!segments.empty() && (segments.back() == "." || segments.back() == "..")) kept.emplace_back();
  return "/" + join(kept, "/");
}

}  // namespace

Value Uri::parse(std::string_view text) {
  std::optional<Parts> parts = read_uri(text);
  // The part before an @ may be a password.
  if (!parts) throw Error("uri-text", "'{}' is not a URI", Regex::get("(?<=//).*@").replace_first(text, "...@"));
  return uri_from(std::move(*parts));
}

Value Uri::build(const Hash& parts) {
  Parts given;
  for (const auto& [name, member] : kUriStringParts) {
    if (const Value* text = parts.find(name)) given.*member = text->as_string();
  }
  if (const Value* port = parts.find("port")) given.port = port->as_integer();
  if (given.host && contains(*given.host, ":") && !given.host->starts_with('[')) given.host = "[" + *given.host + "]";
  if (given.scheme == "ftp" && given.path && given.path->starts_with('/')) given.path = "%2F" + given.path->substr(1);
  const bool rootless = given.path && !given.path->starts_with('/') && given.scheme && given.scheme != "ftp";
  const bool hierarchical = given.host || given.port || given.userinfo || given.path || given.query;
  if (rootless || (given.opaque && hierarchical) || !has_valid_characters(given)) {
    throw Error("uri-parts", "these parts make no URI")
        .note("a path starts with /, special characters are escaped, and 'opaque' excludes host, path and query");
  }
  if (!given.path && !given.opaque) given.path = "";
  return uri_from(std::move(given));
}

std::optional<Value> Uri::part(std::string_view name) const {
  if (name == "port") return parts_.port ? Value::integer(*parts_.port) : Value();
  for (const auto& [known, member] : kUriStringParts) {
    const UriString& text = parts_.*member;
    if (known == name) return text ? Value::string(*text) : Value();
  }
  return std::nullopt;
}

Hash Uri::constraints() const {
  const bool usual_web_port =
      (parts_.scheme == "http" || parts_.scheme == "https") && parts_.port == usual_port(parts_.scheme);
  Hash wanted;
  for (const auto& [name, member] : kUriStringParts) {
    const UriString& text = parts_.*member;
    const bool is_host = name == "host";
    if (text && !(text->empty() && (is_host || name == "path")))
      wanted.set(name, Value::string(is_host ? ascii_lower(*text) : *text));
    // Puppet keeps the port as a string.
    if (is_host && parts_.port && !usual_web_port) wanted.set("port", Value::string(std::to_string(*parts_.port)));
  }
  return wanted;
}

Value Uri::merge(const Value& reference) const {
  if (!reference.is_string() && !reference.is(Kind::Uri))
    throw Error("uri-merge", "only a URI or a String can be added to a URI, not {}", a_type_label(reference));
  Value other = reference.is_string() ? parse(reference.as_string()) : reference;
  const Parts& added = other.as<Uri>().parts_;
  if (added.scheme) return other;
  if (!parts_.scheme) throw Error("uri-merge", "cannot add two URIs when neither has a scheme");

  Parts result = parts_;
  const bool has_authority = added.userinfo || added.host || added.port;
  if (added.fragment) result.fragment = added.fragment;
  if (!has_authority && added.path.value_or("").empty() && !added.query) return Value::make<Uri>(std::move(result));
  result.query = added.query;
  result.fragment = added.fragment;
  if (result.path) result.path = has_authority ? added.path : merged_path(*result.path, added.path.value_or(""));
  // Puppet 7's Ruby keeps the user and the port, and so hands a password to another host.
  if (has_authority)
    std::tie(result.userinfo, result.host, result.port) = std::tie(added.userinfo, added.host, added.port);
  return uri_from(std::move(result));
}

bool Uri::equals(const Rich& other) const {
  const auto normal = [](Parts parts) {
    if (parts.host) parts.host = ascii_lower(*parts.host);
    if (parts.path == "") parts.path = "/";
    return parts;
  };
  return normal(parts_) == normal(static_cast<const Uri&>(other).parts_);
}

std::string Uri::to_string() const {
  std::string text = parts_.scheme ? *parts_.scheme + ":" : "";
  if (parts_.opaque) {
    text += *parts_.opaque;
  } else {
    if (parts_.host || parts_.scheme == "postgres") text += "//";
    if (parts_.userinfo) text += *parts_.userinfo + "@";
    text += parts_.host.value_or("");
    if (parts_.port && parts_.port != usual_port(parts_.scheme)) text += ":" + std::to_string(*parts_.port);
    text += (parts_.scheme == "ftp" ? "/" : "") + parts_.path.value_or("");
    if (parts_.query) text += "?" + *parts_.query;
  }
  return parts_.fragment ? text + "#" + *parts_.fragment : text;
}

}  // namespace bunraku
