#include "types/regex.hpp"

#include <optional>

#include "types/failure.hpp"
#include "types/regex_syntax.hpp"

#ifdef SORTIE_RE2
#include <re2/re2.h>
#endif

namespace sortie::engine {

#ifdef SORTIE_RE2

struct Regex::Compiled {
    Reservation memory;
    std::optional<RE2> program = {};
    std::vector<re2::StringPiece> parts = {};
};

Regex::Regex(std::string_view pattern, std::string_view flags, Budget& budget)
    : compiled_(new Compiled{Reservation(budget)}) {
    constexpr std::size_t kLongestPattern = 64 * kKiB;
    constexpr std::size_t kParsingBytesPerByte = 64;
    // For the program and its cache of states. The first is plenty for a pattern that a person would write.
    constexpr std::size_t kAllowances[] = {256 * kKiB, 4 * kMiB};
    if (pattern.size() > kLongestPattern)
        fail(sqlstate::kProgramLimitExceeded, "a regular expression is longer than {} kB",
             kLongestPattern / kKiB);
    const TranslatedRegex translated = translate_regex(pattern, flags);
    compiled_->memory.grow(pattern.size() * kParsingBytesPerByte);

    RE2::Options options(RE2::Quiet);
    options.set_longest_match(translated.is_greedy);
    for (const std::size_t allowance : kAllowances) {
        compiled_->memory.grow(allowance);
        options.set_max_mem(static_cast<std::int64_t>(allowance));
        const RE2& program = compiled_->program.emplace(translated.text, options);
        if (program.ok()) return;
        if (program.error_code() != RE2::ErrorPatternTooLarge)
            fail(sqlstate::kInvalidRegularExpression, "invalid regular expression: {}",
                 program.error().substr(0, program.error().find(':')));
    }
    fail(sqlstate::kInvalidRegularExpression,
         "invalid regular expression: regular expression is too complex");
}

std::size_t Regex::group_count() const {
    return static_cast<std::size_t>(compiled_->program->NumberOfCapturingGroups());
}

bool Regex::search(std::string_view text, std::size_t from, std::span<std::string_view> parts) {
    std::vector<re2::StringPiece>& found = compiled_->parts;
    found.resize(parts.size());
    const auto match = [&](std::size_t end, RE2::Anchor anchor, std::size_t count) {
        return compiled_->program->Match({text.data(), text.size()}, from, end, anchor, found.data(),
                                         static_cast<int>(count));
    };
    // For more groups RE2 backtracks, and tries every way to match unless it knows where the longest ends.
    constexpr std::size_t kMostPartsInOnePass = 5;
    if (!match(text.size(), RE2::UNANCHORED, parts.size() > kMostPartsInOnePass ? 1 : parts.size()))
        return false;
    if (parts.size() > kMostPartsInOnePass) {
        from = static_cast<std::size_t>(found[0].data() - text.data());
        match(from + found[0].size(), RE2::ANCHOR_BOTH, parts.size());
    }
    for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = {found[i].data(), found[i].size()};
    return true;
}

#else

struct Regex::Compiled {};

Regex::Regex(std::string_view, std::string_view, Budget&) {
    fail(sqlstate::kFeatureNotSupported,
         "regular expressions are not supported: sortie was built without SORTIE_RE2");
}
std::size_t Regex::group_count() const { return 0; }
bool Regex::search(std::string_view, std::size_t, std::span<std::string_view>) { return false; }

#endif

Regex::~Regex() = default;

}  // namespace sortie::engine
