#pragma once

// Values as PostgreSQL reads and prints them. Reading applies the type's modifiers, such as the
// scale of numeric(7,2), and throws PostgreSQL's error for text that is not a value of the type.

#include <string>
#include <string_view>

#include "memory/generation_context.hpp"
#include "types/vector.hpp"

namespace sortie::engine {

/// `text` must be valid UTF-8.
Value parse_value(std::string_view text, Type type);

/// Sets out[row] from valid UTF-8. A text value points into `text`; bytea and arrays go to `arena`.
using TextParser = void (*)(std::string_view text, Vector& out, std::size_t row, GenerationContext& arena);
TextParser text_parser(Type type);

/// Appends column[row], which is not NULL.
void append_text(std::pmr::string& out, const Vector& column, std::size_t row);

/// Append a value that is not NULL, held in the form of `type`.
void append_text(std::pmr::string& out, Type type, std::int64_t value);
void append_text(std::pmr::string& out, Type type, double value);
void append_text(std::pmr::string& out, Type type, Numeric value);
void append_text(std::pmr::string& out, Type type, Interval value);
void append_text(std::pmr::string& out, Type type, std::string_view value);

/// A NULL gives "NULL".
std::string to_text(const Value& value, Type type);

}  // namespace sortie::engine
