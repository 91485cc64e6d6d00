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
#include "storage/catalog/catalog.hpp"

namespace sortie::engine {

class StatementFiles;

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

/// A temporary object hides a lasting one.
inline bool means_temporary(const syntax::Name& name, const Catalog& temporary) {
    return name.schema == syntax::Schema::kTemporary ||
           (name.schema == syntax::Schema::kUnsaid && temporary.has_name(name.text));
}

/// Thrown for a statement whose columns depend on the value of a parameter, until that is known.
struct WaitsForValue : Error {
    using Error::Error;
};

/// The values of the parameters that are texts.
using ParameterTexts = std::span<const std::optional<std::string_view>>;

struct BindEnvironment {
    const Catalog& catalog;
    /// For the samples of files, and through it the budget.
    Context& memory;
    /// For the plan.
    PlanningMeter& meter;
    /// Null where no file can be named.
    std::shared_ptr<StatementFiles> files;
    std::span<const HostFunction> functions;
    std::span<const std::shared_ptr<const HostAggregate>> aggregates;
    std::span<const HostSource> sources;
    /// The types of the first parameters, where the caller knows them. The rest, and any that are
    /// kUnknown, are inferred from their use.
    std::span<const Type> parameter_types;
    /// If not, a statement that names a file fails with 42501.
    bool file_access = true;
    /// May be empty. A scan of files keeps a copy, and calls it from the statement's thread.
    std::function<void(const std::string&)> notice;
    /// The session's temporary tables.
    Catalog temporary = {};
    TimeZone zone = {};
    /// If not, they are EXECUTE's.
    bool has_hosts_parameters = true;
    /// For those that are paths of files, or local times. Empty until the statement runs.
    ParameterTexts parameter_texts = {};

    bool finds_temporary(const syntax::Name& name) const { return means_temporary(name, temporary); }
    const Catalog& catalog_of(bool is_temporary) const { return is_temporary ? temporary : catalog; }

    void require_file_access(std::string_view path) const;
};

BoundStatement bind_statement(const ParsedStatement& parsed, const BindEnvironment& environment);

}  // namespace sortie::engine
