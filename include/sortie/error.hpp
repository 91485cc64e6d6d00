#pragma once

#include <cstddef>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#define SORTIE_API __attribute__((visibility("default")))

namespace sortie {

/// Every failure that sortie reports. what() names the cause.
class SORTIE_API Error : public std::runtime_error {
public:
    Error(std::string_view sqlstate, const std::string& message, std::optional<std::size_t> position = {},
          std::string hint = {})
        : std::runtime_error(message), sqlstate_(sqlstate), position_(position), hint_(std::move(hint)) {}

    /// PostgreSQL's five-character code for this kind of failure, such as "22012".
    const std::string& sqlstate() const noexcept { return sqlstate_; }

    /// Where in the SQL text the failure lies, as a byte offset from 0.
    std::optional<std::size_t> position() const noexcept { return position_; }

    /// What to try instead; may be empty.
    const std::string& hint() const noexcept { return hint_; }

private:
    std::string sqlstate_;
    std::optional<std::size_t> position_;
    std::string hint_;
};

}  // namespace sortie
