#pragma once

// PostgreSQL's order of jsonb: by kind, a container then by its count and its items, and a number by its
// value. By an accident that it keeps, an empty array that is the whole value comes before everything.

#include <cstdint>
#include <string>
#include <string_view>

namespace sortie::engine {

int compare_jsonb(std::string_view a, std::string_view b);
/// For parts of values, among which an empty array has no place of its own.
int compare_jsonb_parts(std::string_view a, std::string_view b, std::size_t depth = 0);

std::uint64_t hash_jsonb(std::string_view value, std::uint64_t seed);

/// Appends bytes that compare as the values do, and begin no other value's. It may stop once `out` is longer
/// than `most`.
void append_jsonb_key(std::string& out, std::string_view value, std::size_t most);

}  // namespace sortie::engine
