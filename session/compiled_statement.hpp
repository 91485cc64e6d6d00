#pragma once

#include "formats/files/statement_files.hpp"
#include "planner/binder/binder.hpp"
#include "planner/parser/parser.hpp"
#include "planner/physical/physical_plan.hpp"
#include "planner/plan/numeric_scales.hpp"
#include "session/session.hpp"

namespace sortie::engine {

/// A statement bound and optimized. Results that are still open share it with their Statement.
struct CompiledStatement {
    /// `hints` are the types that the caller's values give the parameters, or kUnknown. It `is_named` if
    /// PREPARE made it.
    CompiledStatement(const ParsedStatement& parsed, std::shared_ptr<StatementFiles> files,
                      const Catalog& catalog, std::vector<Type> hints, Session& session,
                      const Interrupt& interrupt, bool is_named, ParameterTexts texts);

    /// Whether compiling again would make no difference.
    bool is_current(const Catalog& now, std::span<const Argument> values, const Session& session) const;

    /// For the plan.
    Reservation memory;
    std::uint64_t catalog_version;
    std::uint64_t temporary_version;
    std::shared_ptr<const HostObjects> host;
    QuerySettings settings;
    std::vector<Type> hints;
    /// Which values were texts. A timestamp that is one is in the session's zone.
    std::vector<bool> were_texts;
    /// Its query, if it has one, has moved on to `plan`.
    BoundStatement bound;
    std::optional<PhysicalQuery> plan;
    /// Empty if it returns no rows, or is an EXECUTE.
    std::vector<Column> columns;
    /// For a SELECT: see result_scales().
    std::vector<NumericScale> scales;
    double planning_milliseconds = 0;
};

/// The first half of compiling.
BoundStatement bind_in_session(const ParsedStatement& parsed, std::shared_ptr<StatementFiles> files,
                               const Catalog& catalog, std::span<const Type> hints, Session& session,
                               PlanningMeter& meter, bool is_named = false, ParameterTexts texts = {});

}  // namespace sortie::engine
