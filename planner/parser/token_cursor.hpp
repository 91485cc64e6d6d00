#pragma once

#include "planner/parser/lexer.hpp"
#include "planner/parser/syntax.hpp"
#include "planner/plan/planning_meter.hpp"

namespace sortie::engine {

/// The parser's place in the text, and its limits. Tokens are read on demand, so no list of them is held.
class TokenCursor {
public:
    TokenCursor(std::string_view sql, std::size_t offset, PlanningMeter& meter);

    const Token& token() const { return token_; }
    std::size_t position() const { return token_.start; }
    /// From `start` to the end of the last token taken.
    std::string text_since(std::size_t start) const {
        return std::string(sql_.substr(start, previous_end_ - start));
    }
    std::size_t previous_end() const { return previous_end_; }
    std::size_t hash_since(std::size_t start) const {
        return std::hash<std::string_view>()(sql_.substr(start, previous_end_ - start));
    }
    bool at_statement_end() const { return token_.kind == Token::Kind::kEnd || sees(";"); }

    /// take() charges for a word or a value. A rule that makes a larger node charges for that.
    PlanningMeter& meter() const { return meter_; }

    Token take();
    Token next_token() const { return token_after(token_); }
    Token token_from(std::size_t offset) const { return skim_token(sql_, offset); }
    Token token_after(const Token& token) const { return read_token(sql_, token.end); }

    /// Whether these keywords or symbols come next. Spaces separate them.
    bool sees(std::string_view words) const;
    /// Whether the next token is one of these.
    bool sees_any(std::string_view words) const;
    bool accept(std::string_view words);
    void expect(std::string_view words);
    /// Takes one of two phrases, and returns whether it was the first.
    bool expect_either(std::string_view first, std::string_view second);

    /// A name that is quoted or not reserved.
    bool sees_name() const;
    syntax::Name name();
    /// As name(), but takes reserved words too.
    syntax::Name label();
    /// A table's name, which may have a schema.
    syntax::Name table_name();
    /// The same with ONLY before it or * after it, which change nothing where no table inherits.
    syntax::Name relation();
    /// In parentheses; none if no parenthesis comes next.
    std::vector<syntax::Name> optional_names();
    std::string string();
    int integer();

    [[noreturn]] void syntax_error() const;
    [[noreturn]] void unsupported(std::string_view feature) const;
    /// Fails with 0A000 if one of these phrases comes next. Commas separate them.
    void refuse(std::string_view phrases) const;

    /// Counts one level of the tree while it lives.
    class Level {
    public:
        explicit Level(TokenCursor& cursor);
        Level(const Level&) = delete;
        ~Level();
        /// What has been parsed at this level becomes the child of a new node.
        void wrap();

    private:
        TokenCursor& cursor_;
        std::size_t outer_deepest_;
    };

private:
    std::string_view sql_;
    std::size_t start_;
    Token token_;
    std::size_t previous_end_ = 0;
    PlanningMeter& meter_;
    std::size_t depth_ = 0;
    std::size_t deepest_ = 0;  // within the current level
};

}  // namespace sortie::engine
