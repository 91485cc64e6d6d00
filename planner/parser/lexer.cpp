#include "planner/parser/lexer.hpp"

#include <utility>
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

// UTF-16 spells a code above 0xFFFF as two halves, of ten bits each.
bool is_first_half(char32_t code) { return code >= 0xD800 && code <= 0xDBFF; }
bool is_second_half(char32_t code) { return code >= 0xDC00 && code <= 0xDFFF; }

bool starts_word(char c) { return is_letter(c) || c == '_' || static_cast<signed char>(c) < 0; }
bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

class Lexer {
public:
    Lexer(std::string_view sql, std::size_t offset) : sql_(sql), at_(offset) {}

    Token read() {
        skip_blanks();
        token_.start = at_;
        token_.kind = at_ < sql_.size() ? read_text() : Token::Kind::kEnd;
        token_.end = at_;
        if (const std::size_t valid = valid_utf8_prefix(token_.text); valid < token_.text.size()) {
            reject(fmt::format("invalid byte sequence for encoding \"UTF8\": 0x{:02x}",
                               static_cast<unsigned char>(token_.text[valid])),
                   sqlstate::kCharacterNotInRepertoire);
        }
        return std::move(token_);
    }

    /// The first thing wrong with the token. It is read to its end regardless.
    const std::optional<Error>& error() const { return error_; }

private:
    char peek(std::size_t ahead = 0) const { return at_ + ahead < sql_.size() ? sql_[at_ + ahead] : '\0'; }
    bool sees(const char (&pair)[3]) const { return peek() == pair[0] && peek(1) == pair[1]; }
    void take(std::size_t count = 1) { token_.text += sql_.substr(std::exchange(at_, at_ + count), count); }
    void reject(const std::string& what, sqlstate::Code code = sqlstate::kSyntaxError) {
        if (!error_) error_.emplace(code, what, token_.start);
    }

    void skip_blanks() {
        for (std::size_t open_comments = 0;;) {
            if (sees("/*")) {
                if (open_comments++ == 0) token_.start = at_;
                at_ += 2;
            } else if (open_comments > 0) {
                if (at_ == sql_.size()) return reject("unterminated /* comment");
                const bool closes = sees("*/");
                open_comments -= closes;
                at_ += closes ? 2 : 1;
            } else if (sees("--")) {
                at_ = std::min(sql_.find_first_of("\r\n", at_), sql_.size());
            } else if (is_space(peek())) {
                ++at_;
            } else {
                return;
            }
        }
    }

    Token::Kind read_text() {
        const char first = to_lower(peek());
        if (is_digit(first) || (first == '.' && is_digit(peek(1)))) return read_number();
        if (first == '\'' || (peek(1) == '\'' && is_one_of(first, "en"))) return read_string();
        if ((peek(1) == '\'' && is_one_of(first, "bx")) ||
            (first == 'u' && peek(1) == '&' && is_one_of(peek(2), "'\""))) {
            reject(first == 'u' ? "U& escapes are not supported" : "bit strings are not supported",
                   sqlstate::kFeatureNotSupported);
        }
        if (first == '"') {
            read_quoted('"', false);
            if (token_.text.empty()) reject("zero-length delimited identifier");
            return Token::Kind::kQuotedName;
        }
        if (first == '$') return read_dollar();
        if (starts_word(first)) {
            std::size_t length = 1;
            for (char next = peek(1); starts_word(next) || is_digit(next) || next == '$';)
                next = peek(++length);
            take(length);
            for (char& letter : token_.text) letter = to_lower(letter);
            return Token::Kind::kWord;
        }
        if (is_one_of(first, kOperatorCharacters)) return read_operator();
        take(sees("::") ? 2 : 1);
        return Token::Kind::kPunctuation;
    }

    void take_digits() {
        while (is_digit(peek()) || (peek() == '_' && is_digit(peek(1)) && is_digit(token_.text.back())))
            take();
    }

    Token::Kind read_number() {
        if (peek() == '0' && is_one_of(to_lower(peek(1)), "xob")) {
            for (take(2); hex_value(peek()) >= 0 || peek() == '_';) take();
        } else {
            take_digits();
            if (peek() == '.') {
                take();
                take_digits();
            }
            const std::size_t sign = is_one_of(peek(1), "+-");
            if (to_lower(peek()) == 'e' && is_digit(peek(1 + sign))) {
                take(2);
                take_digits();
            }
        }
        if (starts_word(peek())) reject("trailing junk after numeric literal");
        return Token::Kind::kNumber;
    }

    Token::Kind read_string() {
        const bool has_escapes = to_lower(peek()) == 'e';
        at_ += peek() != '\'';
        // Strings with only a line break between them are one.
        for (;;) {
            read_quoted('\'', has_escapes);
            std::size_t gap = 0;
            while (is_space(peek(gap))) ++gap;
            if (peek(gap) != '\'' || !is_one_of('\n', sql_.substr(at_, gap))) return Token::Kind::kString;
            at_ += gap;
        }
    }

    void read_quoted(char quote, bool has_escapes) {
        for (++at_;;) {
            if (at_ >= sql_.size())
                return reject(quote == '"' ? "unterminated quoted identifier" : "unterminated quoted string");
            if (peek() == quote) {
                ++at_;
                if (peek() != quote) return;
            }
            if (has_escapes && peek() == '\\' && at_ + 1 < sql_.size()) {
                read_escape();
            } else {
                take();
            }
        }
    }

    char32_t read_code(int base, int least, int most) {
        char32_t code = 0;
        int digits = 0;
        for (; digits < most && hex_value(peek()) >= 0 && hex_value(peek()) < base; ++digits) {
            code = code * static_cast<char32_t>(base) + static_cast<char32_t>(hex_value(sql_[at_++]));
        }
        if (digits < least) reject("invalid Unicode escape", sqlstate::kInvalidEscapeSequence);
        return code;
    }

    void read_escape() {
        const char letter = sql_[++at_];
        if (letter >= '0' && letter <= '7')
            return token_.text.push_back(static_cast<char>(read_code(8, 1, 3)));
        ++at_;
        if (letter == 'x' && hex_value(peek()) >= 0)
            return token_.text.push_back(static_cast<char>(read_code(16, 1, 2)));
        if (to_lower(letter) != 'u') return token_.text.push_back(unescaped(letter));
        char32_t code = letter == 'u' ? read_code(16, 4, 4) : read_code(16, 8, 8);
        if (is_first_half(code) && sees("\\u")) {
            at_ += 2;
            const char32_t second = read_code(16, 4, 4);
            if (is_second_half(second)) code = 0x10000 + ((code & 0x3FF) << 10 | (second & 0x3FF));
        }
        if (code == 0 || code > 0x10FFFF || is_first_half(code) || is_second_half(code))
            return reject("invalid Unicode escape value");
        token_.text += encode_utf8(code);
    }

    Token::Kind read_dollar() {
        if (is_digit(peek(1))) {
            for (++at_; is_digit(peek());) take();
            return Token::Kind::kParameter;
        }
        std::size_t length = 1;
        while (starts_word(peek(length)) || is_digit(peek(length))) ++length;
        if (peek(length) != '$') {
            take();
            return Token::Kind::kPunctuation;
        }
        const std::string_view tag = sql_.substr(at_, length + 1);
        const std::size_t close = sql_.find(tag, at_ += tag.size());
        if (close == std::string_view::npos) reject("unterminated dollar-quoted string");
        token_.text = sql_.substr(at_, close - at_);
        at_ = close == std::string_view::npos ? sql_.size() : close + tag.size();
        return Token::Kind::kString;
    }

    /// As in PostgreSQL, an operator made of SQL's own characters does not end in a sign: a<-1 is a < -1.
    Token::Kind read_operator() {
        constexpr std::size_t kLongestOperator = 63;
        std::string& text = token_.text;
        while (text.size() < kLongestOperator && is_one_of(peek(), kOperatorCharacters) && !sees("--") &&
               !sees("/*"))
            take();
        if (text.find_first_not_of("+-*/<>=") == std::string::npos) {
            for (; text.size() > 1 && is_one_of(text.back(), "+-"); --at_) text.pop_back();
        }
        if (text == "!=") text = "<>";
        return Token::Kind::kOperator;
    }

    static constexpr std::string_view kOperatorCharacters = "+-*/<>=~!@#%^&|`?";

    std::string_view sql_;
    std::size_t at_;
    Token token_;
    std::optional<Error> error_;
};

}  // namespace

Token read_token(std::string_view sql, std::size_t offset) {
    Lexer lexer(sql, offset);
    Token token = lexer.read();
    if (lexer.error()) throw Error(*lexer.error());
    return token;
}

Token skim_token(std::string_view sql, std::size_t offset) { return Lexer(sql, offset).read(); }

}  // namespace sortie::engine
