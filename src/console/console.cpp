// Which path is what, and the headers of every reply.

#include "console/console.h"

#include "console/pages/pages.h"
#include "console/shell.h"
#include "console/widgets.h"
#include "support/ranges.h"
#include "support/text.h"

namespace bunraku::console {
namespace {

constexpr std::string_view kDataPrefix = "data/";
constexpr std::string_view kHtmlType = "text/html; charset=utf-8";
constexpr std::string_view kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'";

struct Route {
  std::string_view path;
  std::string_view section;  ///< The path of the link in the header that is marked.
  Page (*page)(const Visit&) = nullptr;
  std::string (*csv)(const Visit&) = nullptr;
};

constexpr Route kRoutes[] = {
    {"", "", overview_page},
    {"failures", "failures", failures_page},
    {"cause", "failures", cause_page},
    {"nodes", "nodes", nodes_page},
    {"nodes.csv", "nodes", nullptr, nodes_csv},
    {"node", "nodes", timeline_page},
    {"node/facts", "nodes", node_facts_page},
    {"node/classes", "nodes", node_classes_page},
    {"node/resources", "nodes", node_resources_page},
    {"node/why", "nodes", why_page},
    {"report", "nodes", report_page},
    {"facts", "facts", facts_page},
    {"fact", "facts", fact_page},
    {"classes", "classes", classes_page},
    {"classes/tree", "classes", class_tree_page},
    {"rollouts", "rollouts", rollouts_page},
    {"rollout", "rollouts", rollout_page},
    {"query", "query", query_page},
    {"query.csv", "query", nullptr, query_csv},
};

const Route* find_route(std::string_view path) {
  return find_where(kRoutes, [&](const Route& route) { return route.path == path; });
}

Reply reply_of(int status, std::string_view type, std::string body) {
  return {.status = status,
          .content_type = std::string(type),
          .headers = {{"Content-Security-Policy", std::string(kPolicy)},
                      {"X-Content-Type-Options", "nosniff"},
                      {"Referrer-Policy", "no-referrer"},
                      {"Cross-Origin-Opener-Policy", "same-origin"},
                      {"Cross-Origin-Resource-Policy", "same-origin"},
                      {"Cache-Control", "no-store"}},
          .body = std::move(body)};
}

Reply page_reply(const Page& page, std::string_view section) {
  const Html whole = markup("<div id=\"page\" data-title=\"{}\" data-section=\"{}\" data-refresh=\"{}\">\n{}\n</div>\n",
                            page.title, section, page.refresh_seconds, page.body);
  return reply_of(page.status, kHtmlType, whole.source());
}

Page missing_page(const NotFound& missing) {
  const Html body = markup(R"(<section class="panel notice"><h1>Not found</h1>{}<p>{}</p></section>)",
                           error_box(missing.error), link(missing.instead, missing.advice));
  return {.title = "Not found", .body = body, .status = 404};
}

Page failure_page(const Error& error, int status) {
  const std::string title = status == 400   ? "That cannot be answered"
                            : status == 503 ? "The store is not answering"
                                            : "This page cannot be shown";
  return {title, markup(R"(<section class="panel notice"><h1>{}</h1>{}</section>)", title, error_box(error)), status};
}

NotFound unknown_page(std::string_view path) {
  return {Error("console-page", "the console has no page named '{}'", path)
              .suggest(path, strings_of(kRoutes, &Route::path)),
          Url(""), "Go to the overview"};
}

Reply data_reply(const Visit& visit) {
  const Route* route = find_route(visit.url.page());
  if (route == nullptr) return page_reply(missing_page(unknown_page(visit.url.page())), "none");
  try {
    if (route->page != nullptr) return page_reply(route->page(visit), route->section);
    return reply_of(200, "text/csv; charset=utf-8", route->csv(visit));
  } catch (const NotFound& missing) {
    return page_reply(missing_page(missing), route->section);
  } catch (const BadFields& bad) {
    return page_reply(failure_page(bad.error, 400), route->section);
  } catch (const Error& error) {
    return page_reply(failure_page(error, is_store_outage(error) ? 503 : 500), route->section);
  }
}

}  // namespace

Reply answer(const Settings& settings, Store& store, const Request& request) {
  const std::string_view path = without_prefix(request.path, kRoot);
  if (path == "assets/console.css")
    return reply_of(200, "text/css; charset=utf-8", std::string(html::kBaseStyle).append(kStyle));
  if (path == "assets/console.js") return reply_of(200, "text/javascript; charset=utf-8", std::string(kScript));
  if (path == "assets/icon.svg") return reply_of(200, "image/svg+xml", std::string(kIcon));
  if (!path.starts_with(kDataPrefix))
    return reply_of(find_route(path) != nullptr ? 200 : 404, kHtmlType, shell_document());
  if (request.authorized)
    return data_reply({settings, store, Url(path.substr(kDataPrefix.size()), decode_fields(request.fields))});
  Reply refusal = reply_of(401, "text/plain; charset=utf-8", "This needs a token: Authorization: Bearer TOKEN\n");
  refusal.headers.emplace_back("WWW-Authenticate", "Bearer");
  return refusal;
}

}  // namespace bunraku::console
