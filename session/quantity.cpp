#include "session/quantity.hpp"

#include <charconv>

#include "types/ascii.hpp"

namespace sortie::engine {

std::optional<double> Quantity::parse(std::string_view text) const {
    text = trim_spaces(text);
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc()) return {};
    const std::string_view name = trim_spaces({end, text.data() + text.size()});
    if (name.empty()) return number < 0 ? number : number * static_cast<double>(bare_unit);
    for (const Unit& unit : units) {
        if (equal_ignoring_case(name, unit.name)) return number * static_cast<double>(unit.size);
    }
    return {};
}

std::string Quantity::print(std::int64_t value) const {
    for (auto unit = units.rbegin(); unit != units.rend() && value > 0; ++unit) {
        if (value % unit->size == 0) return std::to_string(value / unit->size).append(unit->name);
    }
    return std::to_string(value);
}

}  // namespace sortie::engine
