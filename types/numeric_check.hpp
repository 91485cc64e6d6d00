#pragma once

// A checksum shows that a file is as it was written, not that sortie wrote it. Arithmetic trusts a
// numeric to keep to 38 digits, so those that come from a file are checked first.

#include "types/row_layout.hpp"

namespace sortie::engine {

inline bool is_well_formed(Numeric value) {
    const Int128 bound = value.is_finite() ? power_of_ten(kNumericDigits) : 2;
    return value.coefficient < bound && value.coefficient > -bound &&
           (value.scale <= kMaxNumericScale || !value.is_finite());
}

inline bool has_well_formed_numerics(const RowLayout& layout, RowPointer row) {
    return std::ranges::all_of(layout.fields(), [&](const Field& field) {
        return field.type.form() != Form::kNumeric || is_well_formed(load<Numeric>(row + field.offset));
    });
}

}  // namespace sortie::engine
