#include "types/collation.hpp"

#include "types/ascii.hpp"
#include "types/collator.hpp"

namespace sortie::engine {

std::optional<Collation> find_builtin_collation(std::string_view name) {
    constexpr std::string_view kSuffix = "-x-icu";
    if (is_among(name, "C POSIX default ucs_basic")) return Collation{std::string(name)};
    if (name != "unicode" && !name.ends_with(kSuffix)) return {};
    const std::string_view locale = name == "unicode" ? "und" : name.substr(0, name.size() - kSuffix.size());
    if (!is_available_locale(locale)) return {};
    return Collation{std::string(name), std::string(locale)};
}

}  // namespace sortie::engine
