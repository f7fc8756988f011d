#pragma once

#include "console/page.h"

// Each has a row in the table of console.cpp. They throw Error, NotFound or BadFields.
namespace bunraku::console {

Page overview_page(const Visit& visit);
Page failures_page(const Visit& visit);
Page cause_page(const Visit& visit);
Page nodes_page(const Visit& visit);
Page timeline_page(const Visit& visit);
Page node_facts_page(const Visit& visit);
Page node_classes_page(const Visit& visit);
Page node_resources_page(const Visit& visit);
Page why_page(const Visit& visit);
Page report_page(const Visit& visit);
Page facts_page(const Visit& visit);
Page fact_page(const Visit& visit);
Page classes_page(const Visit& visit);
Page class_tree_page(const Visit& visit);
Page rollouts_page(const Visit& visit);
Page rollout_page(const Visit& visit);
Page query_page(const Visit& visit);

/// For the overview. Empty if no rollout of the last day is unfinished.
Html unfinished_rollouts(const Visit& visit);

std::string nodes_csv(const Visit& visit);
std::string query_csv(const Visit& visit);

}  // namespace bunraku::console
