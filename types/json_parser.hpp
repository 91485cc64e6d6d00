#pragma once

// All that is asked of simdjson. In a build without it, these throw 0A000.

#include <memory_resource>
#include <string>
#include <string_view>

namespace sortie::engine {

// These throw 22P02 for text that is not JSON, and 54001 if it is nested too deeply. If their memory is a
// Context, simdjson's is charged to its budget.

void check_json(std::string_view text, std::pmr::memory_resource* memory);
/// Appends the text as jsonb holds it.
void append_jsonb(std::pmr::string& out, std::string_view text);

}  // namespace sortie::engine
