#include "planner/binder/sql_printer.hpp"

#include <fmt/ranges.h>
#include <set>

#include "planner/parser/lexer.hpp"
#include "planner/parser/parser.hpp"
#include "storage/catalog/table.hpp"
#include "types/ascii.hpp"
#include "types/identifier.hpp"

namespace sortie::engine {
namespace {

std::string with_edits(std::string_view sql, std::vector<TextEdit> edits) {
    std::ranges::sort(edits, {}, [](const TextEdit& edit) { return std::pair(edit.start, edit.end); });
    std::string out;
    const TextEdit* last = nullptr;
    for (const TextEdit& edit : edits) {
        // A WITH query is bound for each of its uses.
        if (last != nullptr && edit.start == last->start && edit.end == last->end) continue;
        const std::size_t copied = last != nullptr ? last->end : 0;
        out += sql.substr(copied, edit.start - copied);
        if (!out.empty() && !edit.text.empty() && is_letter(out.back()) && edit.text[0] != ' ') out += ' ';
        out += edit.text;
        if (edit.end < sql.size() && is_letter(sql[edit.end]) && !edit.text.empty()) out += ' ';
        last = &edit;
    }
    return out.append(sql.substr(last != nullptr ? last->end : 0));
}

/// Of a name with its qualifiers, or of `table.*`.
std::size_t end_of_name(std::string_view sql, std::size_t start) {
    Token last = skim_token(sql, start);
    for (Token dot; (dot = skim_token(sql, last.end)).text == "." && dot.kind == Token::Kind::kPunctuation;)
        last = skim_token(sql, dot.end);
    return last.end;
}

std::set<std::string> words_of(std::string_view sql) {
    std::set<std::string> words;
    for (Token token = skim_token(sql, 0); token.kind != Token::Kind::kEnd;
         token = skim_token(sql, token.end)) {
        if (token.kind == Token::Kind::kWord || token.kind == Token::Kind::kQuotedName)
            words.insert(token.text);
    }
    return words;
}

std::string spell_relation(const Mentions::Relation& mention, const RelationChange& change,
                           std::set<std::string> words, bool needs_schema) {
    // A WITH query might hide its new name.
    needs_schema |= change.name != change.old_name && words.contains(change.name);
    std::string text = (!needs_schema         ? ""
                        : change.is_temporary ? "pg_temp."
                                              : "public.") +
                       quote_identifier(change.name);
    words.insert(mention.column_names.begin(), mention.column_names.end());
    std::vector<std::string> names;
    std::size_t needed = 0;
    for (const RelationChange::Column& column : change.columns) {
        std::string name = column.old_position ? mention.column_names[*column.old_position] : column.name;
        for (int number = 1; !column.old_position && !words.insert(name).second; ++number)
            name = fmt::format("{}_{}", column.name, number);
        if (name != column.name) needed = names.size() + 1;
        names.push_back(quote_identifier(name));
    }
    if (needed > 0 || mention.alias != change.name) text += " AS " + quote_identifier(mention.alias);
    return needed == 0 ? text : fmt::format("{} ({})", text, fmt::join(std::span(names).first(needed), ", "));
}

void for_each_sequence_literal(std::string_view sql, const std::function<void(const Token&)>& visit) {
    for (Token token = skim_token(sql, 0); token.kind != Token::Kind::kEnd;
         token = skim_token(sql, token.end)) {
        if (token.kind != Token::Kind::kWord || !is_among(token.text, "nextval currval setval")) continue;
        const Token parenthesis = skim_token(sql, token.end);
        const Token literal = skim_token(sql, parenthesis.end);
        if (parenthesis.text == "(" && literal.kind == Token::Kind::kString &&
            skim_token(sql, literal.end).kind == Token::Kind::kPunctuation)
            visit(literal);
    }
}

}  // namespace

std::string print_resolved(std::string_view sql, const Mentions& mentions, std::vector<TextEdit> edits) {
    for (const auto& [position, list] : mentions.stars) {
        const bool is_table_command =
            skim_token(sql, position).kind == Token::Kind::kWord && skim_token(sql, position).text == "table";
        edits.push_back({position, end_of_name(sql, position),
                         is_table_command ? fmt::format("SELECT {} FROM", list) : list});
    }
    for (const auto& [position, text] : mentions.instants) {
        if (const Token literal = skim_token(sql, position); literal.kind == Token::Kind::kString)
            edits.push_back({position, literal.end, in_quotes(text, '\'')});
    }
    for (const auto& [position, condition] : mentions.natural_joins) {
        edits.push_back({position, skim_token(sql, skim_token(sql, position).end).start, ""});
        edits.push_back({condition.position, condition.position, condition.text});
    }
    return with_edits(sql, std::move(edits));
}

std::vector<TextEdit> column_edits(std::string_view sql, const Mentions& mentions, const Table& table) {
    std::vector<TextEdit> edits;
    edits.reserve(mentions.columns.size());
    for (const auto& [position, id] : mentions.columns)
        edits.push_back({position, end_of_name(sql, position), quote_identifier(table.columns[id].name)});
    return edits;
}

std::vector<TextEdit> relation_edits(std::string_view sql, const Mentions& mentions,
                                     const RelationChange& change, bool needs_schema) {
    const std::set<std::string> words = words_of(print_resolved(sql, mentions));
    std::vector<TextEdit> edits;
    for (const Mentions::Relation& mention : mentions.relations) {
        if (mention.name != change.old_name || mention.is_temporary != change.is_temporary) continue;
        const Token first = skim_token(sql, mention.start);
        const Token name =
            first.kind == Token::Kind::kWord && first.text == "only" ? skim_token(sql, first.end) : first;
        const bool has_schema = end_of_name(sql, name.start) != name.end;
        edits.push_back(
            {mention.start, mention.end, spell_relation(mention, change, words, needs_schema || has_schema)});
    }
    return edits;
}

std::vector<TextEdit> cast_edits(std::string_view sql, const Mentions& mentions, TypeId type) {
    std::vector<TextEdit> edits;
    for (const auto& [position, given] : mentions.literals) {
        const Token literal = skim_token(sql, position);
        if (given.id != type || literal.kind != Token::Kind::kString ||
            is_among(skim_token(sql, literal.end).text, ":: year month day hour minute second"))
            continue;
        edits.push_back({literal.end, literal.end,
                         fmt::format("::{}{}", short_type_name(given), given.is_array ? "[]" : "")});
    }
    return edits;
}

std::vector<TextEdit> schema_edits(const Mentions& mentions) {
    std::vector<TextEdit> edits;
    for (const Mentions::Relation& mention : mentions.relations) {
        if (mention.is_temporary) continue;
        RelationChange same{mention.name, mention.name, false};
        // Every column is spelt out, since its alias may have named it.
        while (same.columns.size() < mention.columns.size())
            same.columns.push_back({"", same.columns.size()});
        edits.push_back({mention.start, mention.end, spell_relation(mention, same, {}, true)});
    }
    return edits;
}

std::vector<syntax::Name> sequences_named_in(std::string_view sql) {
    std::vector<syntax::Name> names;
    for_each_sequence_literal(
        sql, [&](const Token& literal) { names.push_back(parse_object_name(literal.text)); });
    return names;
}

std::string with_sequence_renamed(std::string_view sql, std::string_view from, std::string_view to) {
    std::vector<TextEdit> edits;
    for_each_sequence_literal(sql, [&](const Token& literal) {
        if (parse_object_name(literal.text).text == from)
            edits.push_back({literal.start, literal.end, in_quotes(quote_identifier(to), '\'')});
    });
    return with_edits(sql, std::move(edits));
}

std::string next_value_sql(std::string_view sequence) {
    return fmt::format("nextval({}::regclass)", in_quotes(quote_identifier(sequence), '\''));
}

}  // namespace sortie::engine
