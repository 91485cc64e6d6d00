// \dump: the engine gives the statements, and this puts each table's rows among them.

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "examples/repl/shell.hpp"

namespace repl {
namespace {

/// Sends results to another output while it lives.
class Diversion {
public:
    Diversion(std::optional<Output>& current, Output other)
        : current_(current), saved_(std::exchange(current, std::move(other))) {}
    Diversion(const Diversion&) = delete;
    ~Diversion() { current_ = std::move(saved_); }

private:
    std::optional<Output>& current_;
    std::optional<Output> saved_;
};

}  // namespace

void Shell::dump(const Call& call) {
    std::optional<Diversion> to_file;
    if (!call.arguments.empty()) to_file.emplace(redirected_, open_output(call.arguments[0]));
    // One transaction, so that the rows fit the definitions.
    std::optional<sortie::Transaction> reading;
    if (!connection_.in_transaction()) reading.emplace(connection_.transaction());
    std::vector<std::pair<std::string, std::string>> statements;
    for (const sortie::Row& row : connection_.query("SHOW DEFINITIONS"))
        statements.emplace_back(row.get<std::string>(0), row.get<std::string>(1));

    results() << "BEGIN;\nSET LOCAL timezone = 'UTC';\n";
    for (const auto& [statement, data] : statements) {
        (results() << statement << ";\n").flush_if_full();
        if (data.empty()) continue;
        connection_.execute(data);
        results() << "\\.\n";
    }
    (results() << "COMMIT;\n").flush();
}

}  // namespace repl
