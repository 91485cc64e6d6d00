#pragma once

#include <boost/property_tree/ptree_fwd.hpp>
#include <string>
#include <vector>

namespace repl {

/// A strip for each thread, in which each slot of time is stacked with the nodes that the thread worked for.
class TimelineChart {
public:
    /// Takes a node of EXPLAIN's JSON, and its name as HTML. Returns a swatch of the node's colour.
    std::string add(const boost::property_tree::ptree& node, const std::string& name);
    std::string html() const;

private:
    struct Strip {
        /// How much of each slot is drawn so far.
        std::vector<double> heights;
        std::string shapes;
    };

    std::vector<Strip> strips_;
    std::string legend_;
    std::size_t nodes_ = 0;
    double slot_microseconds_ = 0;
};

}  // namespace repl
