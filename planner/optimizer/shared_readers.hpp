// A shared plan need only make the columns, and the rows, that at least one of its readers wants.
#pragma once

#include <map>

#include "planner/plan/conditions.hpp"

namespace sortie::engine {

class SharedReaders {
public:
    /// For a plan that has been rewritten and pruned. Looks into its subqueries.
    void note_readers_in(const Plan& plan);

    // These two are for when all of its readers have been noted.

    void drop_unread_columns(std::size_t index, Plan& shared, const Query& query);
    /// False if it added no filter.
    bool drop_unread_rows(std::size_t index, Plan& shared);

private:
    struct Wants {
        ColumnSet columns;
        /// One for each reader, in the shared plan's columns.
        std::vector<Expression> filters;
        bool has_reader_of_all_rows = false;
    };

    void note(const Plan& reader, std::span<const Expression> conjuncts);

    std::map<std::size_t, Wants> wants_;
};

}  // namespace sortie::engine
