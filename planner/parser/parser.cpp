#include "planner/parser/parser.hpp"

#include "planner/parser/grammar.hpp"

namespace sortie::engine {
namespace {

StatementClass classify(const syntax::Statement& tree) {
    if (tree.explain && std::ranges::none_of(*tree.explain, [](const auto& option) {
            return option.name.text == "analyze";
        })) {
        return StatementClass::kRead;
    }
    if (std::holds_alternative<statement::Transaction>(tree.node)) return StatementClass::kTransaction;
    if (std::holds_alternative<statement::Set>(tree.node) ||
        std::holds_alternative<statement::Show>(tree.node) ||
        std::holds_alternative<statement::Prepare>(tree.node) ||
        std::holds_alternative<statement::Deallocate>(tree.node) ||
        std::holds_alternative<statement::Discard>(tree.node) ||
        std::holds_alternative<syntax::Execute>(tree.node)) {
        return StatementClass::kSetting;
    }
    const auto* copy = std::get_if<syntax::Copy>(&tree.node);
    const auto* vacuum = std::get_if<statement::Vacuum>(&tree.node);
    const bool only_reads = std::holds_alternative<std::unique_ptr<syntax::Query>>(tree.node) ||
                            std::holds_alternative<statement::CheckDatabase>(tree.node) ||
                            (copy != nullptr && copy->query) || (vacuum != nullptr && vacuum->into);
    return only_reads ? StatementClass::kRead : StatementClass::kWrite;
}

/// For a text that is one thing, of a length that has been paid for already.
template <class Rule>
auto parse_all_of(std::string_view text, Rule rule) {
    Budget unlimited(SIZE_MAX / 2);
    PlanningMeter meter(unlimited, {});
    try {
        syntax::Grammar grammar(text, 0, meter, BareAsof::kJoin);
        auto result = (grammar.*rule)();
        if (grammar.token().kind != Token::Kind::kEnd) grammar.syntax_error();
        return result;
    } catch (const Error& error) {
        throw Error(error.sqlstate(), error.what(), {}, error.hint());
    }
}

}  // namespace

std::optional<ParsedStatement> parse_next(std::string_view script, std::size_t& offset, Budget& budget,
                                          const Interrupt& interrupt, BareAsof bare_asof) {
    PlanningMeter meter(budget, interrupt);
    syntax::Grammar grammar(script, offset, meter, bare_asof);
    while (grammar.accept(";")) continue;
    if (grammar.at_statement_end()) {
        offset = script.size();
        return {};
    }
    auto tree = std::make_shared<const syntax::Statement>(grammar.statement());
    if (!grammar.at_statement_end()) grammar.syntax_error();
    offset = grammar.token().end;
    const StatementClass statement_class = classify(*tree);
    return ParsedStatement{std::move(tree), statement_class, grammar.parameter_count(),
                           std::make_shared<Reservation>(meter.take_memory())};
}

std::optional<std::size_t> find_statement_end(std::string_view sql) {
    for (Token token = skim_token(sql, 0); token.kind != Token::Kind::kEnd;
         token = skim_token(sql, token.end)) {
        if (token.kind == Token::Kind::kPunctuation && token.text == ";") return token.end;
    }
    return {};
}

syntax::Expr parse_expression(std::string_view sql) {
    return parse_all_of(sql, &syntax::Grammar::lone_expression);
}
Type parse_type_name(std::string_view name) { return parse_all_of(name, &syntax::Grammar::lone_type); }

syntax::Name parse_object_name(std::string_view name) {
    syntax::Name parsed = parse_all_of(name, &syntax::Grammar::table_name);
    parsed.position = 0;
    return parsed;
}

}  // namespace sortie::engine
