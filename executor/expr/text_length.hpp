#pragma once

#include "types/vector.hpp"

namespace sortie::engine {

/// In bytes; 0 for a NULL, and for a type that is not held as bytes.
inline std::size_t text_length(const Vector& values, std::size_t row) {
    const bool is_text = values.type().form() == Form::kBytes && !values.is_null(row);
    return is_text ? values.data<std::string_view>()[row].size() : 0;
}

}  // namespace sortie::engine
