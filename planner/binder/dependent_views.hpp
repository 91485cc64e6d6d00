#pragma once

#include "planner/binder/binder.hpp"
#include "planner/binder/sql_printer.hpp"

namespace sortie::engine {

/// The views that read a table or a view. Those of other sessions that are temporary cannot be known.
class DependentViews {
public:
    DependentViews(const std::string& relation, bool is_temporary, const BindEnvironment& environment);

    /// The names of those that read a column, given by its place among the visible ones.
    std::vector<syntax::Name> readers_of(std::size_t column) const;
    /// Those that must be spelt otherwise to mean what they did. It leaves out the `dropped`.
    std::vector<View> following(const RelationChange& change, std::span<const syntax::Name> dropped) const;

private:
    struct Reader {
        std::shared_ptr<const View> view;
        Mentions mentions;
    };

    std::string relation_;
    bool is_temporary_;
    std::vector<Reader> readers_;
};

}  // namespace sortie::engine
