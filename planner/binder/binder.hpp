#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "planner/binder/statement.hpp"
#include "planner/parser/parser.hpp"
#include "planner/plan/planning_meter.hpp"

namespace sortie::engine {

class Catalog;
class CsvInput;

/// By path.
using OpenPipes = std::map<std::string, std::shared_ptr<CsvInput>>;

/// A scalar function of the host's. It hides a built-in one with the same name and argument types.
struct HostFunction {
    /// Outlives the bound statement.
    const Function* function;
    std::vector<Type> arguments;
    Type result;
};

/// A table source of the host's, read as `FROM name`. A table or view of that name hides it.
struct HostSource {
    std::string name;
    std::shared_ptr<const RowSource> source;
};

struct BindEnvironment {
    const Catalog& catalog;
    /// For the samples of CSV files, and through it the budget.
    Context& memory;
    /// For the plan.
    PlanningMeter& meter;
    /// Binding takes a sample from any pipe that the statement reads. Binding it again needs the same one.
    OpenPipes& pipes;
    std::span<const HostFunction> functions;
    std::span<const HostSource> sources;
    /// The types of the first parameters, where the caller knows them. The rest, and any that are
    /// kUnknown, are inferred from their use.
    std::span<const Type> parameter_types;
    /// If not, a statement that names a file fails with 42501.
    bool file_access = true;
    /// May be empty. A CSV source keeps a copy, and calls it from the thread that reads its rows.
    std::function<void(const std::string&)> notice;

    void require_file_access(std::string_view path) const;
};

BoundStatement bind_statement(const ParsedStatement& parsed, const BindEnvironment& environment);

}  // namespace sortie::engine
