// Copies of bytes that last until their arena is reset.

#pragma once

#include <string_view>
#include "memory/generation_context.hpp"
#include "types/vector.hpp"

namespace sortie::engine {

std::string_view copy_to(GenerationContext& arena, std::string_view bytes);

/// As Vector::set, but any bytes are copied.
void set_copy(Vector& out, std::size_t row, const Value& value, GenerationContext& arena);
void set_copy(Vector& out, std::size_t row, const Vector& source, std::size_t source_row,
              GenerationContext& arena);

}  // namespace sortie::engine
