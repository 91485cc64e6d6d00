#pragma once

#include <memory>
#include <vector>

#include "session/commands/held_rows.hpp"
#include "session/commands/statement_scope.hpp"
#include "storage/pager/write_transaction.hpp"

namespace sortie::engine {

struct CompiledStatement;

/// Runs INSERTs of one row of VALUES. Making their expressions and batches ready costs twice what writing the
/// row does, so it keeps those of the last few statements. It serves one transaction, since they hold its
/// now().
class OneRowInserts {
public:
    struct Outcome {
        std::uint64_t count;
        /// Null without RETURNING.
        std::unique_ptr<HeldRows> returned;
    };

    OneRowInserts();
    OneRowInserts(OneRowInserts&&) noexcept;
    OneRowInserts& operator=(OneRowInserts&&) noexcept;
    ~OneRowInserts();

    static bool can_run(const PhysicalQuery& query);
    Outcome run(const std::shared_ptr<const CompiledStatement>& compiled, WriteTransaction& transaction,
                StatementScope& scope);

private:
    struct Ready;
    /// Least recently used first.
    std::vector<std::unique_ptr<Ready>> kept_;
};

}  // namespace sortie::engine
