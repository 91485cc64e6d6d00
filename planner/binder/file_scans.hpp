// FROM 'file', read_csv and its kin.
#pragma once

#include "formats/files/file_set.hpp"
#include "planner/binder/binder.hpp"
#include "planner/parser/syntax.hpp"

namespace sortie::engine {

bool reads_files(std::string_view function);
/// For a call of such a function.
FileChoice choose_files(const syntax::TableFunction& function, const BindEnvironment& environment);
/// Where it has no alias: that of the file without its extension, or else the function's.
std::string table_name_for(const syntax::Expr& call);

/// A literal or a parameter, since a file's columns must be known before the query can be bound. Throws 42P18
/// for a parameter that has no value yet.
std::string text_known_early(const syntax::Expr& expr, const BindEnvironment& environment);

}  // namespace sortie::engine
