#pragma once

// Between the public types and values and the engine's.

#include "sortie/value.hpp"
#include "types/time_zone.hpp"
#include "types/vector.hpp"

namespace sortie::engine {

/// kArray is an array of text.
Type engine_type(SqlType type);
Column public_column(std::string name, Type type);

/// The type that the value would have as a literal: kUnknown for plain text and NULL.
Type literal_type(const Argument& value);
/// Whether a plan made for a parameter of this literal type serves the value too.
bool suits(const Argument& value, Type literal);

/// A Timestamp is a moment in UTC, whatever the session's zone.
inline bool is_in_utc(const Argument& value) { return std::holds_alternative<Timestamp>(value.held()); }

/// As assigning it to a column of that type would make it.
Value to_value(const Argument& value, Type type, const TimeZone& zone, Context& context);

}  // namespace sortie::engine
