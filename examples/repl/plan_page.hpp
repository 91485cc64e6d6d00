#pragma once

#include <string>
#include <string_view>

namespace repl {

/// One HTML page, with no script and nothing to fetch, from EXPLAIN (ANALYZE, TIMELINE, FORMAT JSON)'s
/// output.
std::string plan_page(std::string_view query, const std::string& json);

}  // namespace repl
