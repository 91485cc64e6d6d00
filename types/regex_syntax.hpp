#pragma once

// PostgreSQL's regular expressions in RE2's syntax. The two look alike, but some escapes mean other things.

#include <string>
#include <string_view>

namespace sortie::engine {

struct TranslatedRegex {
    std::string text;
    /// It has no quantifier that prefers less, so PostgreSQL takes its longest match.
    bool is_greedy = true;
};

/// From PostgreSQL's pattern and its flags, of which g is ignored. Throws 2201B if it is malformed, 22023 for
/// an unknown flag, and 0A000 for what RE2 cannot do.
TranslatedRegex translate_regex(std::string_view pattern, std::string_view flags);

/// A pattern of SIMILAR TO as one of PostgreSQL's regular expressions.
std::string regex_of_similar(std::string_view pattern, std::string_view escape);

}  // namespace sortie::engine
