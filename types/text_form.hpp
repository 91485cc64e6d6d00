#pragma once

// Values as PostgreSQL reads and prints them. Reading applies the type's modifiers, such as the
// scale of numeric(7,2), and throws PostgreSQL's error for text that is not a value of the type.

#include <string>
#include <string_view>

#include "memory/generation_context.hpp"
#include "types/time_zone.hpp"
#include "types/vector.hpp"

namespace sortie::engine {

/// `text` must be valid UTF-8. Here and below, only a timestamptz needs the zone.
Value parse_value(std::string_view text, Type type, const TimeZone& zone = {});

/// Sets out[row] from valid UTF-8. A value of Form::kBytes points into `text` or `arena`.
using TextParser = void (*)(std::string_view text, Vector& out, std::size_t row, GenerationContext& arena,
                            const TimeZone& zone);
TextParser text_parser(Type type);

/// Appends column[row], which is not NULL.
void append_text(std::pmr::string& out, const Vector& column, std::size_t row, const TimeZone& zone);

/// Appends a value that is not NULL. `Held` is the C++ type of the form of `type`.
template <class Held>
void append_text(std::pmr::string& out, Type type, Held value, const TimeZone& zone);

/// A NULL gives "NULL".
std::string to_text(const Value& value, Type type, const TimeZone& zone = {});

}  // namespace sortie::engine
