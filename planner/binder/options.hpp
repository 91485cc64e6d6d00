#pragma once

// The lists of options that COPY and EXPLAIN take.

#include <span>
#include <string>

#include "planner/binder/statement.hpp"
#include "planner/parser/syntax.hpp"

namespace sortie::engine {

/// Null if there is none.
const syntax::Option* find_option(std::span<const syntax::Option> options, std::string_view name);
/// `format` is "text" or a FileFormat's name, and `columns` names those of the file.
CopyOptions bind_copy_options(std::span<const syntax::Option> options, std::string_view format,
                              std::span<const std::string> columns, bool is_from);
/// All but the target.
statement::Explain bind_explain_options(std::span<const syntax::Option> options);

const std::string& text_option(const syntax::Option& option);
/// An option without a value is true.
bool boolean_option(const syntax::Option& option);
char character_option(const syntax::Option& option);
/// "UTF8", "LATIN1", "WIN1252" or "UTF-16", from any of their spellings.
std::string encoding_option(const syntax::Option& option);

}  // namespace sortie::engine
