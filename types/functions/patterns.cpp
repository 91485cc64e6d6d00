// LIKE and ILIKE.

#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/functions/overload.hpp"
#include "types/row_layout.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

enum class LikeMode : std::uint8_t { kExactCase, kAnyCase, kBytes };

/// Only the latest % is ever retried: whatever an earlier one could skip, it can too. So there is no
/// recursion, and the work is at most the product of the two lengths.
template <LikeMode Mode, class OnRetry>
bool matches(Text text, Text pattern, Text escape, OnRetry on_retry) {
    const auto width = [](char lead) { return Mode == LikeMode::kBytes ? 1 : character_bytes(lead); };
    if (!escape.empty() && escape.size() != width(escape.front()))
        fail(sqlstate::kInvalidEscapeSequence, "invalid escape string");
    std::size_t in_text = 0;
    std::size_t in_pattern = 0;
    std::size_t retry_text = 0;
    std::size_t retry_pattern = Text::npos;
    while (in_text < text.size()) {
        if (in_pattern < pattern.size()) {
            const bool escaped = !escape.empty() && pattern[in_pattern] == escape[0] &&
                                 pattern.substr(in_pattern).starts_with(escape);
            if (escaped && (in_pattern += escape.size()) == pattern.size()) {
                fail(sqlstate::kInvalidEscapeSequence, "LIKE pattern must not end with escape character");
            }
            const char wanted = pattern[in_pattern++];
            if (wanted == '%' && !escaped) {
                if (in_pattern == pattern.size()) return true;
                retry_text = in_text;
                retry_pattern = in_pattern;
                continue;
            }
            if (wanted == '_' && !escaped) {
                in_text += width(text[in_text]);
                continue;
            }
            const char found = text[in_text++];
            if (Mode == LikeMode::kAnyCase ? to_lower(found) == to_lower(wanted) : found == wanted) continue;
        }
        if (retry_pattern == Text::npos) return false;
        on_retry(in_pattern);
        in_text = retry_text += width(text[retry_text]);
        in_pattern = retry_pattern;
    }
    return in_pattern == pattern.size() ||
           (escape != "%" && pattern.find_first_not_of('%', in_pattern) == Text::npos);
}

template <LikeMode Mode>
bool like_escaped(const Invocation& call, Text text, Text pattern, Text escape) {
    constexpr std::size_t kQuickWork = 8192;  // a batch of such rows takes milliseconds
    if (text.size() * pattern.size() <= kQuickWork)
        return matches<Mode>(text, pattern, escape, [](std::size_t) {});
    return matches<Mode>(text, pattern, escape, [&](std::size_t steps) { call.limits.spend(steps); });
}

/// A pattern whose only wildcard is %, which is the usual kind, is some pieces to be found in turn.
class PiecesPattern {
public:
    static bool suits(Text pattern) {
        return pattern.find('%') != Text::npos && pattern.find_first_of("_\\") == Text::npos;
    }

    explicit PiecesPattern(Text pattern)
        : head_(pattern.substr(0, pattern.find('%'))), tail_(pattern.substr(pattern.rfind('%') + 1)) {
        for (std::size_t at = head_.size() + 1; at < pattern.size() - tail_.size();) {
            const Text piece = pattern.substr(at, pattern.find('%', at) - at);
            if (!piece.empty()) middle_.push_back(piece);
            at += piece.size() + 1;
        }
    }

    bool matches(Text text) const {
        if (text.size() < head_.size() + tail_.size()) return false;
        if ((!head_.empty() && !text.starts_with(head_)) || (!tail_.empty() && !text.ends_with(tail_)))
            return false;
        text = text.substr(head_.size(), text.size() - head_.size() - tail_.size());
        for (const Text piece : middle_) {
            const std::size_t at = find_text(text, piece);
            if (at == Text::npos) return false;
            text.remove_prefix(at + piece.size());
        }
        return true;
    }

    /// A piece that every match has somewhere; empty if only its ends are fixed.
    Text longest_inner_piece() const {
        return middle_.empty() ? Text() : *std::ranges::max_element(middle_, {}, &Text::size);
    }

private:
    Text head_;
    Text tail_;
    boost::container::small_vector<Text, 4> middle_;
};

/// The first place from which the text has the first and the last byte of `part`, or any place near its end.
std::size_t skip_to_likely(Text text, Text part) {
    using Bytes = char __attribute__((vector_size(16)));
    const auto bytes_at = [&](std::size_t at) {
        return load<Bytes>(reinterpret_cast<const std::byte*>(text.data() + at));
    };
    std::size_t at = 0;
    for (; at + part.size() + sizeof(Bytes) <= text.size(); at += sizeof(Bytes)) {
        const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(
            (bytes_at(at) == part.front()) & (bytes_at(at + part.size() - 1) == part.back()));
        if ((low | high) != 0)
            return at +
                   static_cast<std::size_t>(low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high)) /
                       8;
    }
    return at;
}

/// The texts of a column group lie back to back. They are searched as one, and only those where the pattern's
/// longest piece may be are looked at. False if they do not lie so, or the rows' patterns differ.
bool like_in_one_search(const Invocation& call, const PiecesPattern& pattern, bool wanted) {
    const Text piece = pattern.longest_inner_piece();
    const Text* texts = call.args[0]->data<Text>();
    const Text* patterns = call.args[1]->data<Text>();
    const Text own = patterns[call.rows.front()];
    Int* out = call.result.data<Int>();
    const char* searched = texts[call.rows.front()].data();
    const char* end = searched;
    for (const RowIndex row : call.rows) {
        if (piece.empty() || texts[row].data() != end || patterns[row].data() != own.data() ||
            patterns[row].size() != own.size())
            return false;
        end += texts[row].size();
        out[row] = !wanted;
    }
    for (auto row = call.rows.begin(); searched != end; ++row) {
        const char* likely = searched + skip_to_likely({searched, end}, piece);
        const auto end_of_row = [&] { return texts[*row].data() + texts[*row].size(); };
        while (end_of_row() <= likely) ++row;
        out[*row] = pattern.matches(texts[*row]) == wanted;
        searched = end_of_row();
    }
    return true;
}

template <LikeMode Mode, bool Wanted>
void like(const Invocation& call) {
    constexpr std::size_t kLongestTakenApart = 256;
    const Text first = call.args[1]->data<Text>()[call.rows.front()];
    std::optional<PiecesPattern> pieces;
    if (Mode != LikeMode::kAnyCase && first.size() <= kLongestTakenApart && PiecesPattern::suits(first))
        pieces.emplace(first);
    if (pieces && like_in_one_search(call, *pieces, Wanted)) return;
    for_each_row<Text, Text>(call, [&, out = call.result.data<Int>()](RowIndex row, Text text, Text pattern) {
        const bool is_first = pieces && pattern.data() == first.data() && pattern.size() == first.size();
        out[row] =
            (is_first ? pieces->matches(text) : like_escaped<Mode>(call, text, pattern, "\\")) == Wanted;
    });
}

}  // namespace

std::span<const Overload> pattern_overloads() {
    using enum TypeId;
    static constexpr Overload kTable[] = {
        overload<like<LikeMode::kExactCase, true>>("~~", {kText, kText}, kBoolean),
        overload<like<LikeMode::kExactCase, false>>("!~~", {kText, kText}, kBoolean),
        overload<like<LikeMode::kAnyCase, true>>("~~*", {kText, kText}, kBoolean),
        overload<like<LikeMode::kAnyCase, false>>("!~~*", {kText, kText}, kBoolean),
        overload<like<LikeMode::kBytes, true>>("~~", {kBytea, kBytea}, kBoolean),
        overload<like<LikeMode::kBytes, false>>("!~~", {kBytea, kBytea}, kBoolean),
        overload<like_escaped<LikeMode::kExactCase>>("like", {kText, kText, kText}, kBoolean),
        overload<like_escaped<LikeMode::kAnyCase>>("ilike", {kText, kText, kText}, kBoolean),
        overload<like_escaped<LikeMode::kBytes>>("like", {kBytea, kBytea, kBytea}, kBoolean),
    };
    return kTable;
}

}  // namespace sortie::engine
