#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace sortie::engine {

/// Where text shows a property. Neighbours on one of the last four lines share it.
enum ExplainLine : std::uint8_t { kInHeading, kOwnLine, kBlocksLine, kMemoryLine, kSpillLine, kPipelineLine };

/// One node as EXPLAIN shows it. Text and JSON are two spellings of this.
struct ExplainNode {
    /// A type of its own, for the reason given at NullValue.
    struct Texts : std::vector<std::string> {};
    struct Grid : std::vector<std::vector<double>> {};

    struct Property {
        std::string name;
        std::variant<double, std::string, Texts, Grid> value;
        ExplainLine line = kOwnLine;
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
