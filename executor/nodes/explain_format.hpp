#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

namespace sortie::engine {

/// One node as EXPLAIN shows it. Text and JSON are two spellings of this.
struct ExplainNode {
    /// A type of its own, for the reason given at NullValue.
    struct Texts : std::vector<std::string> {};

    struct Property {
        std::string name;
        std::variant<double, std::string, Texts> value;
        /// In text, the properties with one number share a line. 0 is a line of its own, and
        /// -1 is for those that the heading shows.
        int line = 0;
    };

    /// The first line in text.
    std::string heading;
    std::vector<Property> properties;
    std::vector<ExplainNode> children;
};

/// The figures that COSTS OFF and TIMING OFF leave out.
struct ExplainDetail {
    bool estimates = true;
    bool times = true;
};

/// The summary follows the plan, and holds times in milliseconds.
std::string to_text(const ExplainNode& root, std::span<const ExplainNode::Property> summary);
std::string to_json(const ExplainNode& root, std::span<const ExplainNode::Property> summary);

}  // namespace sortie::engine
