#pragma once

#include "planner/binder/relation.hpp"

namespace sortie::engine {

/// How the parts of a query bind the queries inside them.
class SubqueryBinder {
public:
    virtual Relation bind_query(const syntax::Query& query) = 0;
    /// For one inside an expression, which may be run many times.
    virtual Relation bind_inner_query(const syntax::Query& query) = 0;
    /// The same for IN, ANY and ALL, where every run must give the same rows.
    virtual Relation bind_repeatable_query(const syntax::Query& query, std::size_t position) = 0;

protected:
    ~SubqueryBinder() = default;
};

}  // namespace sortie::engine
