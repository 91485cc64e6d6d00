// The operators and functions on regular expressions. Each is a loop over one row's Matches.

#include "types/array_value.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/functions/overload.hpp"
#include "types/regex.hpp"
#include "types/regex_syntax.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

/// Compiling costs as much as a thousand matches, and the pattern is nearly always the same for every row.
struct LastRegex {
    std::string pattern;
    std::string flags;
    std::optional<Regex> regex;
    std::vector<Text> parts;
};

/// One row's matches, one after another.
class Matches {
public:
    explicit Matches(const Invocation& call) : call_(call) {
        std::shared_ptr<void>& memo = call.memo != nullptr ? *call.memo : own_memo_;
        if (!memo) memo = std::make_shared<LastRegex>();
        last_ = static_cast<LastRegex*>(memo.get());
    }

    /// The text and the pattern are the first two arguments.
    void start(RowIndex row, Text flags, Int first_character = 1) {
        const Text pattern = call_.args[1]->data<Text>()[row];
        if (!last_->regex || pattern != last_->pattern || flags != last_->flags) {
            call_.limits.spend(kKiB * pattern.size());
            last_->regex.reset();
            last_->pattern = pattern;
            last_->flags = flags;
            last_->parts.resize(last_->regex.emplace(pattern, flags, call_.arena.budget()).group_count() + 1);
        }
        text = call_.args[0]->data<Text>()[row];
        if (text.empty()) text = "";
        const auto skipped = static_cast<std::size_t>(first_character - 1);
        from_ = skipped == 0                       ? 0
                : skipped > count_characters(text) ? Text::npos
                                                   : character_offset(text, skipped);
    }

    /// Finds the whole match and so many of its groups.
    bool next(std::size_t groups = 0) {
        if (from_ > text.size() ||
            !last_->regex->search(text, from_,
                                  std::span(last_->parts).first(std::min(groups, group_count()) + 1)))
            return false;
        call_.limits.spend(64);
        from_ = end() + (!part(0).empty() ? 0 : end() < text.size() ? character_bytes(text[end()]) : 1);
        return true;
    }
    bool exists() { return last_->regex->search(text, 0, {}); }

    std::size_t group_count() const { return last_->parts.size() - 1; }
    /// It has no data() if it took no part.
    Text part(std::size_t group) const { return group <= group_count() ? last_->parts[group] : Text(); }
    std::size_t begin(std::size_t group = 0) const {
        return static_cast<std::size_t>(part(group).data() - text.data());
    }
    std::size_t end(std::size_t group = 0) const { return begin(group) + part(group).size(); }

    Text text;

private:
    const Invocation& call_;
    std::shared_ptr<void> own_memo_;
    LastRegex* last_;
    std::size_t from_ = 0;
};

Text flags_at(const Invocation& call, std::size_t position, RowIndex row, bool may_be_global = false) {
    const Text flags = optional_argument<Text>(call, position, row).value_or("");
    if (!may_be_global && flags.find('g') != Text::npos)
        fail(sqlstate::kInvalidParameterValue, "{}() does not support the \"global\" option",
             to_lower(call.function.name));
    return flags;
}

/// An optional argument, whose least value is also its default.
Int number_at(const Invocation& call, std::size_t position, RowIndex row, Text name, Int least,
              Int most = INT64_MAX) {
    const Int value = optional_argument<Int>(call, position, row).value_or(least);
    if (value < least || value > most)
        fail(sqlstate::kInvalidParameterValue, "invalid value for parameter \"{}\": {}", name, value);
    return value;
}

template <bool Wanted, bool IgnoresCase>
void regex_test(const Invocation& call) {
    Matches matches(call);
    for (const RowIndex row : call.rows) {
        matches.start(row, IgnoresCase ? "i" : flags_at(call, 2, row));
        store_result(call.result, row, matches.exists() == Wanted);
    }
}

void append_groups(TextBuffer& array, const Matches& matches) {
    for (std::size_t group = matches.group_count() > 0; group <= matches.group_count(); ++group)
        matches.part(group).data() == nullptr ? append_null_element(array)
                                              : append_element(array, matches.part(group));
}

void regexp_match(const Invocation& call) {
    Matches matches(call);
    write_each_row(call, [&](TextBuffer& out, RowIndex row) {
        matches.start(row, flags_at(call, 2, row));
        const bool is_found = matches.next(SIZE_MAX);
        if (is_found) append_groups(out, matches);
        return is_found;
    });
}

/// Each element holds the array of one match.
void all_matches(const Invocation& call) {
    Matches matches(call);
    TextBuffer groups(&call.arena);
    write_each_row(call, [&](TextBuffer& out, RowIndex row) {
        const Text flags = flags_at(call, 2, row, true);
        for (matches.start(row, flags);
             (out.empty() || flags.find('g') != Text::npos) && matches.next(SIZE_MAX); groups.clear()) {
            append_groups(groups, matches);
            append_element(out, Text(groups));
        }
        return true;
    });
}

std::optional<Text> if_matched(Text part) {
    return part.data() == nullptr ? std::nullopt : std::optional(part);
}

void substring_by_regex(const Invocation& call) {
    Matches matches(call);
    for (const RowIndex row : call.rows) {
        matches.start(row, "");
        store_result(call.result, row,
                     matches.next(1) ? if_matched(matches.part(matches.group_count() > 0)) : std::nullopt);
    }
}

void regexp_count(const Invocation& call) {
    Matches matches(call);
    for (const RowIndex row : call.rows) {
        Int count = 0;
        for (matches.start(row, flags_at(call, 3, row), number_at(call, 2, row, "start", 1)); matches.next();)
            ++count;
        store_result(call.result, row, count);
    }
}

/// regexp_substr(text, pattern, start, n, flags, group), and regexp_instr, which has `endoption` after n.
template <bool GivesPosition>
void nth_match(const Invocation& call) {
    Matches matches(call);
    for (const RowIndex row : call.rows) {
        matches.start(row, flags_at(call, 4 + GivesPosition, row), number_at(call, 2, row, "start", 1));
        auto group = static_cast<std::size_t>(number_at(call, 5 + GivesPosition, row, "subexpr", 0));
        if (group == 1 && matches.group_count() == 0) group = 0;
        Int left = number_at(call, 3, row, "n", 1);
        while (left > 0 && matches.next(group)) --left;
        const std::optional<Text> found = left == 0 ? if_matched(matches.part(group)) : std::nullopt;
        if constexpr (GivesPosition) {
            const bool wants_end = number_at(call, 4, row, "endoption", 0, 1) == 1;
            store_result(call.result, row,
                         !found ? 0
                                : count_characters(matches.text.substr(
                                      0, wants_end ? matches.end(group) : matches.begin(group))) +
                                      1);
        } else {
            store_result(call.result, row, found);
        }
    }
}

void append_replacement(TextBuffer& out, Text replacement, const Matches& matches) {
    for (std::size_t escape = 0;
         !replacement.empty() && (escape = replacement.find('\\')) < replacement.size() - 1;) {
        const char next = replacement[escape + 1];
        const bool is_group = next == '&' || (next >= '1' && next <= '9');
        (out += replacement.substr(0, escape)) +=
            is_group ? matches.part(next == '&' ? 0 : static_cast<std::size_t>(next - '0')) : "\\";
        replacement.remove_prefix(escape + 1 + (is_group || next == '\\'));
    }
    out += replacement;
}

/// After the replacement come the flags, or else a start, a count and the flags.
void regexp_replace(const Invocation& call) {
    const bool has_start = call.args.size() > 3 && is_integer(call.args[3]->type());
    Matches matches(call);
    write_each_row(call, [&](TextBuffer& out, RowIndex row) {
        const Text flags = flags_at(call, has_start ? 5 : 3, row, true);
        const Text replacement = call.args[2]->data<Text>()[row];
        const std::size_t groups = replacement.find('\\') == Text::npos ? 0 : 9;
        const Int only =
            call.args.size() > 4 ? number_at(call, 4, row, "n", 0) : flags.find('g') == Text::npos;
        matches.start(row, flags, has_start ? number_at(call, 3, row, "start", 1) : 1);
        std::size_t copied = 0;
        for (Int count = 1; (only == 0 || count <= only) && matches.next(groups); ++count) {
            if (count < only) continue;
            append_replacement(out += matches.text.substr(copied, matches.begin() - copied), replacement,
                               matches);
            call.limits.spend(replacement.size());
            copied = matches.end();
        }
        out += matches.text.substr(copied);
        return true;
    });
}

void regexp_split(const Invocation& call) {
    Matches matches(call);
    write_each_row(call, [&](TextBuffer& out, RowIndex row) {
        std::size_t copied = 0;
        for (matches.start(row, flags_at(call, 2, row)); matches.next();) {
            // An empty match splits nothing at either end, or right after another match.
            if (matches.begin() == matches.text.size() || matches.end() == copied) continue;
            append_element(out, matches.text.substr(copied, matches.begin() - copied));
            copied = matches.end();
        }
        append_element(out, matches.text.substr(copied));
        return true;
    });
}

}  // namespace

std::span<const Overload> regex_overloads() {
    using enum TypeId;
    constexpr Type kTexts = array_of(kText);
    static constexpr Overload kTable[] = {
        overload<regex_test<true, false>>("~", {kText, kText}, kBoolean),
        overload<regex_test<false, false>>("!~", {kText, kText}, kBoolean),
        overload<regex_test<true, true>>("~*", {kText, kText}, kBoolean),
        overload<regex_test<false, true>>("!~*", {kText, kText}, kBoolean),
        overload<substring_by_regex>("substring", {kText, kText}, kText),
        overload<regex_test<true, false>>("regexp_like", {kText, kText}, kBoolean),
        overload<regex_test<true, false>>("regexp_like", {kText, kText, kText}, kBoolean),
        overload<regexp_match>("regexp_match", {kText, kText}, kTexts),
        overload<regexp_match>("regexp_match", {kText, kText, kText}, kTexts),
        overload<all_matches>("REGEXP_MATCHES", {kText, kText}, kTexts),
        overload<all_matches>("REGEXP_MATCHES", {kText, kText, kText}, kTexts),
        overload<regexp_split>("regexp_split_to_array", {kText, kText}, kTexts),
        overload<regexp_split>("regexp_split_to_array", {kText, kText, kText}, kTexts),
        overload<regexp_count>("regexp_count", {kText, kText}, kInteger),
        overload<regexp_count>("regexp_count", {kText, kText, kInteger}, kInteger),
        overload<regexp_count>("regexp_count", {kText, kText, kInteger, kText}, kInteger),
        overload<nth_match<false>>("regexp_substr", {kText, kText}, kText),
        overload<nth_match<false>>("regexp_substr", {kText, kText, kInteger}, kText),
        overload<nth_match<false>>("regexp_substr", {kText, kText, kInteger, kInteger}, kText),
        overload<nth_match<false>>("regexp_substr", {kText, kText, kInteger, kInteger, kText}, kText),
        overload<nth_match<false>>("regexp_substr", {kText, kText, kInteger, kInteger, kText, kInteger},
                                   kText),
        overload<nth_match<true>>("regexp_instr", {kText, kText}, kInteger),
        overload<nth_match<true>>("regexp_instr", {kText, kText, kInteger}, kInteger),
        overload<nth_match<true>>("regexp_instr", {kText, kText, kInteger, kInteger}, kInteger),
        overload<nth_match<true>>("regexp_instr", {kText, kText, kInteger, kInteger, kInteger}, kInteger),
        overload<nth_match<true>>("regexp_instr", {kText, kText, kInteger, kInteger, kInteger, kText},
                                  kInteger),
        overload<nth_match<true>>("regexp_instr",
                                  {kText, kText, kInteger, kInteger, kInteger, kText, kInteger}, kInteger),
        overload<regexp_replace>("regexp_replace", {kText, kText, kText, kText}, kText),
        overload<regexp_replace>("regexp_replace", {kText, kText, kText}, kText),
        overload<regexp_replace>("regexp_replace", {kText, kText, kText, kInteger}, kText),
        overload<regexp_replace>("regexp_replace", {kText, kText, kText, kInteger, kInteger}, kText),
        overload<regexp_replace>("regexp_replace", {kText, kText, kText, kInteger, kInteger, kText}, kText),

        overload("similar_to_escape", {kText}, kText,
                 [](TextBuffer& out, Text pattern) { out += regex_of_similar(pattern, "\\"); }),
        overload(
            "similar_to_escape", {kText, kText}, kText,
            [](TextBuffer& out, Text pattern, Text escape) { out += regex_of_similar(pattern, escape); }),
    };
    return kTable;
}

}  // namespace sortie::engine
