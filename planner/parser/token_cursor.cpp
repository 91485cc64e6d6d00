#include "planner/parser/token_cursor.hpp"

#include "planner/parser/parser.hpp"
#include "types/ascii.hpp"
#include "types/failure.hpp"
#include "types/identifier.hpp"
#include "types/row_layout.hpp"
#include "types/utf8.hpp"

namespace sortie::engine {
namespace {

bool is_symbol(const Token& token) {
    return token.kind == Token::Kind::kWord || token.kind >= Token::Kind::kOperator;
}

}  // namespace

TokenCursor::TokenCursor(std::string_view sql, std::size_t offset, PlanningMeter& meter)
    : sql_(sql), start_(offset), token_(read_token(sql, offset)), meter_(meter) {}

Token TokenCursor::take() {
    if (token_.end - start_ > kMaxStatementBytes) {
        fail_at(start_, sqlstate::kProgramLimitExceeded, "statement is longer than {} MB",
                kMaxStatementBytes / kMiB);
    }
    meter_.charge(token_.kind == Token::Kind::kPunctuation ? 0 : sizeof(syntax::Expr) + token_.text.size());
    previous_end_ = token_.end;
    return std::exchange(token_, next_token());
}

bool TokenCursor::sees(std::string_view words) const {
    if (words.front() != token_.text[0]) return false;  // the usual case, with no call
    Token later;
    for (const Token* token = &token_;; token = &(later = read_token(sql_, token->end))) {
        if (!is_symbol(*token) || !words.starts_with(token->text)) return false;
        if (words.size() == token->text.size()) return true;
        if (words[token->text.size()] != ' ') return false;
        words.remove_prefix(token->text.size() + 1);
    }
}

bool TokenCursor::sees_any(std::string_view words) const {
    return is_symbol(token_) && is_among(token_.text, words);
}

bool TokenCursor::accept(std::string_view words) {
    if (!sees(words)) return false;
    for (auto spaces = std::ranges::count(words, ' '); spaces >= 0; --spaces) take();
    return true;
}

void TokenCursor::expect(std::string_view words) {
    const std::size_t space = words.find(' ');
    if (!accept(words.substr(0, space))) syntax_error();
    if (space != std::string_view::npos) expect(words.substr(space + 1));
}

bool TokenCursor::expect_either(std::string_view first, std::string_view second) {
    if (accept(first)) return true;
    expect(second);
    return false;
}

bool TokenCursor::sees_name() const {
    return token_.kind == Token::Kind::kQuotedName ||
           (token_.kind == Token::Kind::kWord && !is_reserved_word(token_.text));
}

syntax::Name TokenCursor::name() {
    if (!sees_name()) syntax_error();
    return label();
}

syntax::Name TokenCursor::label() {
    if (token_.kind != Token::Kind::kWord && token_.kind != Token::Kind::kQuotedName) syntax_error();
    Token token = take();
    return {std::move(token.text), token.start};
}

syntax::Name TokenCursor::table_name() {
    syntax::Name first = name();
    if (!accept(".")) return first;
    if (first.text == "pg_catalog") unsupported("the system catalog");
    if (!is_among(first.text, "public pg_temp information_schema")) {
        if (next_token().text == ".") unsupported("a name qualified by its database");
        fail_at(first.position, sqlstate::kInvalidSchemaName, "schema \"{}\" does not exist", first.text);
    }
    using enum syntax::Schema;
    return {label().text, first.position,
            first.text == "public"    ? kPublic
            : first.text == "pg_temp" ? kTemporary
                                      : kInformation};
}

syntax::Name TokenCursor::relation() {
    const bool is_only = accept("only");
    const bool is_enclosed = is_only && accept("(");
    syntax::Name table = table_name();
    if (is_enclosed) expect(")");
    if (!is_only) accept("*");
    return table;
}

std::vector<syntax::Name> TokenCursor::optional_names() {
    std::vector<syntax::Name> names;
    if (!accept("(")) return names;
    do {
        if (names.size() == kMaxColumns)
            fail_at(position(), sqlstate::kTooManyColumns, "a list can name at most {} columns", kMaxColumns);
        names.push_back(name());
        if (sees("[")) unsupported("assigning to an element of an array");
    } while (accept(","));
    expect(")");
    return names;
}

std::string TokenCursor::string() {
    if (token_.kind != Token::Kind::kString) syntax_error();
    return take().text;
}

int TokenCursor::integer() {
    const int sign = accept("-") ? -1 : 1;
    const std::optional<int> value = parse_whole<int>(token_.text);
    if (token_.kind != Token::Kind::kNumber || !value) syntax_error();
    take();
    return sign * *value;
}

void TokenCursor::syntax_error() const {
    constexpr std::size_t kMostShown = 60;
    if (token_.kind == Token::Kind::kEnd)
        fail_at(position(), sqlstate::kSyntaxError, "syntax error at end of input");
    const std::string_view written = sql_.substr(token_.start, token_.end - token_.start);
    fail_at(position(), sqlstate::kSyntaxError, "syntax error at or near \"{}\"",
            written.substr(0, character_offset(written, kMostShown)));
}

void TokenCursor::unsupported(std::string_view feature) const { fail_unsupported(position(), feature); }

void TokenCursor::refuse(std::string_view phrases) const {
    if (token_.kind != Token::Kind::kWord || phrases.find(token_.text) == std::string_view::npos) return;
    for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 2) {
        end = phrases.find(',', start);
        const std::string_view phrase = phrases.substr(start, end - start);
        if (sees(phrase)) unsupported(to_upper(phrase));
    }
}

TokenCursor::Level::Level(TokenCursor& cursor)
    : cursor_(cursor), outer_deepest_(std::exchange(cursor.deepest_, cursor.depth_++)) {
    wrap();
}

TokenCursor::Level::~Level() {
    --cursor_.depth_;
    cursor_.deepest_ = std::max(cursor_.deepest_, outer_deepest_);
}

void TokenCursor::Level::wrap() {
    if (++cursor_.deepest_ <= kMaxNesting) return;
    fail_at(cursor_.position(), sqlstate::kStatementTooComplex,
            "statement is nested more than {} levels deep", kMaxNesting);
}

}  // namespace sortie::engine
