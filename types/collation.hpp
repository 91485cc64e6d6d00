#pragma once

#include <optional>
#include <string>

namespace sortie::engine {

/// An order of texts.
struct Collation {
    std::string name;
    /// ICU's, such as "de-u-co-phonebk". Empty for the order of the bytes.
    std::string locale;
    /// Texts that it cannot tell apart are still unequal, and go by their bytes.
    bool is_deterministic = true;

    bool operator==(const Collation&) const = default;
};

/// One that every database has, such as "C" or "sv-x-icu".
std::optional<Collation> find_builtin_collation(std::string_view name);

}  // namespace sortie::engine
