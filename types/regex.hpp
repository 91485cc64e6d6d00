#pragma once

// All that is asked of RE2. In a build without it, making a Regex throws 0A000.

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "memory/budget.hpp"

namespace sortie::engine {

/// One of PostgreSQL's regular expressions, compiled. For one thread. The most that it may ever take is
/// charged to the budget.
class Regex {
public:
    Regex(std::string_view pattern, std::string_view flags, Budget& budget);
    ~Regex();

    std::size_t group_count() const;
    /// Finds the first match that starts at `from` or later. `parts` gets the whole of it and then its
    /// groups, as far as there is room. A group that took no part has no data(), so the text must have some.
    bool search(std::string_view text, std::size_t from, std::span<std::string_view> parts);

private:
    struct Compiled;
    std::unique_ptr<Compiled> compiled_;
};

}  // namespace sortie::engine
