// The translation is one pass from left to right, and builds no tree. RE2 then finds whatever else is wrong,
// such as unbalanced parentheses.

#include "types/regex_syntax.hpp"

#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/utf8.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <span>

namespace sortie::engine {
namespace {

[[noreturn]] void fail_regex(std::string_view why) {
    fail(sqlstate::kInvalidRegularExpression, "invalid regular expression: {}", why);
}

[[noreturn]] void fail_beyond_re2(std::string_view what) {
    fail(sqlstate::kFeatureNotSupported, "{} in a regular expression is not supported", what);
}

bool is_word_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

bool allows_none(std::string_view quantifier) {
    return quantifier.starts_with('*') || quantifier.starts_with('?') || quantifier.starts_with("{0");
}

/// Takes a character, class or simple group, and says whether it surely matches some word characters and
/// nothing else.
bool take_word_atom(std::string_view& pattern) {
    if (take_prefix(pattern, "(?:") || take_prefix(pattern, "(")) {
        do {
            do {
                if (pattern.starts_with('(') || !take_word_atom(pattern)) return false;
                take_prefix(pattern, "+");
            } while (!pattern.starts_with('|') && !pattern.starts_with(')'));
        } while (take_prefix(pattern, "|"));
        return take_prefix(pattern, ")");
    }
    const bool is_class = take_prefix(pattern, "[");
    constexpr std::array<std::string_view, 10> kClasses{
        "\\w", "\\d", "a-z", "A-Z", "0-9", "[:alpha:]", "[:alnum:]", "[:digit:]", "[:lower:]", "[:upper:]"};
    do {
        const auto known = std::span(kClasses).first(is_class ? kClasses.size() : 2);
        if (std::ranges::any_of(known, [&](std::string_view name) { return take_prefix(pattern, name); }))
            continue;
        if (pattern.empty() || !is_word_character(pattern.front())) return false;
        pattern.remove_prefix(1);
    } while (is_class && !take_prefix(pattern, "]"));
    return true;
}

class RegexTranslator {
public:
    explicit RegexTranslator(std::string_view pattern) : rest_(pattern) {}

    TranslatedRegex translate(std::string_view flags) {
        for (const char flag : flags) {
            if (flag != 'g' && !set_option(flag))
                fail(sqlstate::kInvalidParameterValue, "invalid regular expression option: \"{}\"", flags);
        }
        if (!is_literal_) take_directions();
        out_ = fmt::format("(?{}{}{}-U)", ignores_case_ ? "i" : "", dot_takes_newline_ ? "s" : "",
                           anchors_lines_ ? "m" : "");
        while (!rest_.empty()) is_literal_ ? add_literal(take_character()) : add_next();
        return {std::move(out_), is_greedy_};
    }

private:
    bool skip(std::string_view prefix) { return take_prefix(rest_, prefix); }

    std::string_view take_character() {
        const std::string_view character = rest_.substr(0, character_bytes(rest_.front()));
        rest_.remove_prefix(character.size());
        return character;
    }

    bool set_option(char letter) {
        if (letter == 'b' || letter == 'e') fail_beyond_re2("the older syntax of the flags b and e");
        if (letter == 'i' || letter == 'c') ignores_case_ = letter == 'i';
        if (letter == 'x' || letter == 't') is_expanded_ = letter == 'x';
        is_literal_ |= letter == 'q';
        if (std::string_view("mnpsw").find(letter) == std::string_view::npos)
            return std::string_view("cixtq").find(letter) != std::string_view::npos;
        dot_takes_newline_ = letter == 's' || letter == 'w';
        anchors_lines_ = letter != 's' && letter != 'p';
        return true;
    }

    void take_directions() {
        is_literal_ = skip("***=");
        if (is_literal_) return;
        skip("***:");
        if (rest_.size() < 3 || !is_letter(rest_[2]) || !skip("(?")) return;
        while (!skip(")")) {
            if (rest_.empty() || !set_option(take_character().front())) fail_regex("invalid embedded option");
        }
    }

    /// Only ASCII letters have a case, where RE2 knows all.
    void add_literal(std::string_view character, bool is_in_brackets = false) {
        if (character.size() > 1) {
            out_ += ignores_case_ && !is_in_brackets ? fmt::format("(?-i:{})", character) : character;
        } else {
            out_ += is_word_character(character[0])
                        ? character
                        : fmt::format("\\x{:02x}", static_cast<int>(character[0]));
        }
    }

    void add_next() {
        const char next = rest_.front();
        const bool follows_word = note_words();
        if (is_expanded_ && (is_space(next) || next == '#')) {
            rest_.remove_prefix(next == '#' ? std::min(rest_.find('\n'), rest_.size()) : 1);
        } else if (skip("[[:<:]]") || skip("\\m")) {
            std::string_view ahead = rest_;
            add_word_edge(take_word_atom(ahead) && !allows_none(ahead));
        } else if (skip("[[:>:]]") || skip("\\M")) {
            add_word_edge(follows_word);
        } else if (skip("\\")) {
            add_escape(false);
        } else if (skip("[")) {
            add_brackets();
        } else if (skip("(")) {
            add_group();
        } else if (next == '*' || next == '+' || next == '?' ||
                   (next == '{' && rest_.size() > 1 && is_digit(rest_[1]))) {
            add_quantifier();
        } else if (std::string_view(".^$|)").find(next) != std::string_view::npos) {
            out_ += take_character();
            can_repeat_ = next == '.' || next == ')';
        } else {
            add_literal(take_character());
            can_repeat_ = true;
        }
    }

    /// Whether a word character surely comes before this place.
    bool note_words() {
        const bool follows_word = word_end_ == rest_.data();
        std::string_view ahead = rest_;
        if ((word_end_ == nullptr || rest_.data() >= word_end_) && take_word_atom(ahead) &&
            (follows_word || !allows_none(ahead))) {
            const std::size_t quantifier =
                ahead.starts_with('{') ? ahead.find('}') + 1 : ahead.find_first_not_of("*+?");
            word_end_ = ahead.data() + std::min(quantifier, ahead.size());
        }
        return follows_word;
    }

    /// RE2 has one test for both ends of a word. It is the same where the word stands beside it.
    void add_word_edge(bool is_beside_word) {
        if (!is_beside_word)
            fail_beyond_re2("the start or end of a word that may have no word character beside it");
        out_ += "\\b";
        can_repeat_ = false;
    }

    void add_group() {
        if (skip("?#")) return rest_.remove_prefix(std::min(rest_.find(')'), rest_.size() - 1) + 1);
        if (skip("?=") || skip("?!") || skip("?<=") || skip("?<!"))
            fail_beyond_re2("lookahead or lookbehind");
        out_ += skip("?:") ? "(?:" : "(";
        can_repeat_ = false;
    }

    void add_quantifier() {
        constexpr unsigned kLargestBound = 255;
        if (!std::exchange(can_repeat_, false)) fail_regex("quantifier operand invalid");
        const std::size_t last = rest_.front() == '{' ? rest_.find('}') : 0;
        if (last == std::string_view::npos) fail_regex("braces {} not balanced");
        const std::string_view bounds = rest_.substr(1, std::max<std::size_t>(last, 1) - 1);
        const std::size_t comma = std::min(bounds.find(','), bounds.size());
        for (const std::string_view bound :
             {bounds.substr(0, comma), bounds.substr(std::min(comma + 1, bounds.size()))}) {
            if (!bound.empty() && parse_whole<unsigned>(bound).value_or(UINT_MAX) > kLargestBound)
                fail_regex("invalid repetition count(s)");
        }
        out_ += rest_.substr(0, last + 1);
        rest_.remove_prefix(last + 1);
        if (!skip("?")) return;
        out_ += '?';
        is_greedy_ = false;
    }

    void add_brackets() {
        out_ += skip("^") ? "[^" : "[";
        const bool leaves_out_newline = out_.back() == '^' && !dot_takes_newline_;
        for (const std::size_t start = out_.size(); out_.size() == start || !skip("]");) {
            if (rest_.empty()) fail_regex("brackets [] not balanced");
            if (rest_.starts_with("[.") || rest_.starts_with("[=")) fail_beyond_re2("a collating element");
            if (rest_.starts_with("[:")) {
                const std::size_t end = rest_.find(":]");
                if (end == std::string_view::npos) fail_regex("brackets [] not balanced");
                out_ += rest_.substr(0, end + 2);
                rest_.remove_prefix(end + 2);
            } else if (skip("\\")) {
                add_escape(true);
            } else if (out_.size() > start && !rest_.starts_with("-]") && skip("-")) {
                out_ += '-';
            } else {
                add_literal(take_character(), true);
            }
        }
        out_ += leaves_out_newline ? "\\n]" : "]";
        can_repeat_ = true;
    }

    void add_code(int base, std::size_t least_digits, std::size_t most_digits) {
        std::uint32_t code = 0;
        const std::string_view digits = rest_.substr(0, most_digits);
        const auto [end, error] = std::from_chars(digits.begin(), digits.end(), code, base);
        if (error != std::errc() || end < digits.begin() + least_digits)
            fail_regex("invalid escape \\ sequence");
        rest_ = {end, rest_.end()};
        out_ += fmt::format("\\x{{{:x}}}", code);
    }

    void add_escape(bool is_in_brackets) {
        if (rest_.empty()) fail_regex("invalid escape \\ sequence");
        can_repeat_ = true;
        const char letter = rest_.front();
        if (letter == '0') return add_code(8, 1, 3);
        if (is_digit(letter)) fail_beyond_re2("a back-reference");
        const std::string_view character = take_character();
        if (!is_letter(letter)) return add_literal(character, is_in_brackets);
        if (letter == 'u') return add_code(16, 4, 4);
        if (letter == 'U') return add_code(16, 8, 8);
        if (letter == 'x') return add_code(16, 1, rest_.size());
        if (letter == 'c' && !rest_.empty())
            return add_literal(std::string(1, static_cast<char>(take_character()[0] & 0x1F)));
        if (to_lower(letter) == 's') {  // RE2's lacks the vertical tab
            out_ += fmt::format("{}[:{}space:]{}", is_in_brackets ? "" : "[", letter == 'S' ? "^" : "",
                                is_in_brackets ? "" : "]");
            return;
        }
        constexpr std::string_view kLetters = "afnrtvdDwWbBeAZyY";
        constexpr std::array<std::string_view, kLetters.size()> kInRe2{
            "a", "f", "n", "r", "t", "v", "d", "D", "w", "W", "x08", "\\", "x1b", "A", "z", "b", "B"};
        const std::size_t known = kLetters.find(letter);
        can_repeat_ = known < kLetters.find('A');
        if (known == std::string_view::npos || (is_in_brackets && !can_repeat_))
            fail_regex("invalid escape \\ sequence");
        (out_ += '\\') += kInRe2[known];
    }

    std::string_view rest_;
    std::string out_;
    bool can_repeat_ = false;
    /// Of the last part of the pattern that surely ends in a word character.
    const char* word_end_ = nullptr;
    bool is_greedy_ = true;

    bool ignores_case_ = false;
    bool dot_takes_newline_ = true;
    bool anchors_lines_ = false;
    bool is_expanded_ = false;
    bool is_literal_ = false;
};

}  // namespace

TranslatedRegex translate_regex(std::string_view pattern, std::string_view flags) {
    return RegexTranslator(pattern).translate(flags);
}

std::string regex_of_similar(std::string_view pattern, std::string_view escape) {
    if (count_characters(escape) > 1) fail(sqlstate::kInvalidEscapeSequence, "invalid escape string");
    // Two marks set off the part that substring() gives. What comes before them takes as little as it can.
    bool is_lazy = !escape.empty() && pattern.find(std::string(escape) + '"') != std::string_view::npos;
    std::string out = "^(?:";
    int marks = 0;
    for (int brackets = 0; !pattern.empty(); pattern.remove_prefix(1)) {
        const bool is_escaped = !escape.empty() && take_prefix(pattern, escape);
        if (pattern.empty()) break;
        const char next = pattern.front();
        if (is_escaped && next == '"' && brackets == 0) {
            if (++marks > 2)
                fail(sqlstate::kInvalidUseOfEscapeCharacter,
                     "SQL regular expression may not contain more than two escape-double-quote separators");
            out += marks == 1 ? ")(" : ")(?:";
            is_lazy = false;
        } else if (is_escaped || next == '\\' ||
                   (brackets == 0 && (next == '.' || next == '^' || next == '$'))) {
            (out += '\\') += next;
        } else if (brackets > 0 || next == '[') {
            const bool is_first = out.ends_with('[') || out.ends_with("[^");
            brackets +=
                next == '[' ? brackets == 0 || pattern.starts_with("[:") : -(next == ']' && !is_first);
            out += next;
        } else {
            out += next == '%' ? ".*" : next == '_' ? "." : next == '(' ? "(?:" : pattern.substr(0, 1);
            if (is_lazy && std::string_view("%*+?}").find(next) != std::string_view::npos) out += '?';
        }
    }
    return out + ")$";
}

}  // namespace sortie::engine
