#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sortie::engine {

struct Token {
    enum class Kind : std::uint8_t {
        kEnd,
        kWord,  // a keyword or a name, in lower case
        kQuotedName,
        kNumber,
        kString,
        kParameter,
        kOperator,
        kPunctuation,
    };

    Kind kind = Kind::kEnd;
    /// Without quotes and escapes.
    std::string text;
    std::size_t start = 0;
    std::size_t end = 0;
};

/// The first token at or after `offset`. Throws 42601 for an unclosed quote or comment.
Token read_token(std::string_view sql, std::size_t offset);

/// As read_token, but never throws. An unclosed token runs to the end of the text.
Token skim_token(std::string_view sql, std::size_t offset);

}  // namespace sortie::engine
