#pragma once

// A host may prepare far more statements than it runs at a time. So a statement keeps its text, and
// its syntax tree and plan only while there is room: the connection drops those that were used least
// recently. It drops none of another connection's, since a plan holds the host's own objects.

#include <boost/intrusive/list.hpp>

#include "planner/parser/parser.hpp"
#include "session/instance.hpp"

namespace sortie::engine {

struct CompiledStatement;

/// What a statement can make again from its text. Empty once it is dropped.
struct Compilation : boost::intrusive::list_base_hook<> {
    std::optional<ParsedStatement> parsed;
    std::shared_ptr<const CompiledStatement> plan;
    /// As the cache has counted them.
    std::size_t bytes = 0;
};

/// One connection's compilations, within a share of the memory that all connections have together.
class PlanCache {
public:
    explicit PlanCache(Instance& instance) : instance_(instance) {}

    /// Notes that it was just used, and counts it anew.
    void keep(Compilation& compilation) noexcept;
    void remove(Compilation& compilation) noexcept;
    /// Drops what is over the share, but never `wanted`.
    void make_room(const Compilation& wanted) noexcept;

private:
    Instance& instance_;
    boost::intrusive::list<Compilation> kept_;  // least recently used first
};

}  // namespace sortie::engine
