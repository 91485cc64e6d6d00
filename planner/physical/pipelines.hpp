// Cuts a plan into pipelines, and decides how many workers each may have.
//
// Most steps can take morsels in any order, on any thread. One that works on groups can too, if the source
// is sorted and agrees to cut its morsels only between groups. Any other, such as most Limits or a call of
// the host's function, must see one stream of rows on one thread, and gets a Gather below it.
#pragma once

#include "planner/physical/physical_plan.hpp"

namespace sortie::engine {

/// Who reads a query's rows.
enum class Destination : std::uint8_t {
    kReader,  // takes them as they are
    kWriter,  // wants them packed or printed, which is work for more than one thread
};

/// The shares have been assigned.
void cut_into_pipelines(PhysicalQuery& query, Destination destination, const QuerySettings& settings);

}  // namespace sortie::engine
