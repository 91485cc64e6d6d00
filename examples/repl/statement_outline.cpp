#include "examples/repl/statement_outline.hpp"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <utility>

namespace repl {

void StatementOutline::add(std::string_view word) {
    const auto is = [&](std::string_view keyword) {
        return word.size() == keyword.size() && boost::iequals(word, keyword);
    };
    if (!std::exchange(has_begun_, true)) {
        needs_transaction_ = std::ranges::none_of(
            std::array{"abort", "begin", "commit", "end", "rollback", "start", "vacuum"}, is);
    }
    // COPY counts wherever it stands, since the statement before it may lack its semicolon.
    if (copy_ == Copy::kNotSeen && is("copy")) {
        copy_ = Copy::kSeen;
    } else if (copy_ == Copy::kSeen && is("from")) {
        copy_ = Copy::kAtSource;
    } else if (copy_ == Copy::kAtSource) {
        copy_ = is("stdin") || is("stdout") ? Copy::kFromInput : Copy::kNotSeen;
    }
}

}  // namespace repl
