#include "session/explain/explain_node.hpp"

#include <fmt/core.h>
#include <cmath>

#include "types/json_text.hpp"

namespace sortie::engine {
namespace {

std::string number_text(double number) {
    return fmt::format("{:.{}f}", number, number == std::floor(number) ? 0 : 3);
}

std::string json_string(const std::string& text) {
    std::pmr::string quoted;
    append_json_string(quoted, text);
    return std::string(quoted);
}

std::string grid_text(const ExplainNode::Grid& grid) {
    std::string text;
    for (const std::vector<double>& row : grid) {
        text += text.empty() ? "[" : ", [";
        for (const double& number : row) text += (&number == row.data() ? "" : ", ") + number_text(number);
        text += ']';
    }
    return "[" + text + "]";
}

std::string value_text(const ExplainNode::Property& property, bool as_json) {
    if (const auto* grid = std::get_if<ExplainNode::Grid>(&property.value)) return grid_text(*grid);
    if (const auto* number = std::get_if<double>(&property.value)) return number_text(*number);
    if (const auto* text = std::get_if<std::string>(&property.value))
        return as_json ? json_string(*text) : *text;
    std::string items;
    for (const std::string& item : std::get<ExplainNode::Texts>(property.value)) {
        items += (items.empty() ? "" : ", ") + (as_json ? json_string(item) : item);
    }
    return as_json ? "[" + items + "]" : items;
}

void write_text(const ExplainNode& node, std::size_t depth, std::string& out) {
    const std::size_t indent = depth * 6;
    out += depth == 0 ? node.heading : fmt::format("\n{:{}}->  {}", "", indent - 4, node.heading);
    ExplainLine line = kOwnLine;
    for (const ExplainNode::Property& property : node.properties) {
        if (property.line == kInHeading) continue;
        out +=
            property.line != kOwnLine && property.line == line ? "  " : "\n" + std::string(indent + 2, ' ');
        out += property.name + ": " + value_text(property, false);
        line = property.line;
    }
    for (const ExplainNode& child : node.children) write_text(child, depth + 1, out);
}

void write_json(const ExplainNode& node, std::size_t indent, std::string& out) {
    const auto new_line = [&](std::size_t extra) { return "\n" + std::string(indent + extra, ' '); };
    out += '{';
    for (const ExplainNode::Property& property : node.properties) {
        if (&property != node.properties.data()) out += ',';
        out += new_line(2) + json_string(property.name) + ": " + value_text(property, true);
    }
    for (const ExplainNode& child : node.children) {
        out += (&child == node.children.data() ? "," + new_line(2) + "\"Plans\": [" : ",") + new_line(4);
        write_json(child, indent + 4, out);
    }
    if (!node.children.empty()) out += new_line(2) + "]";
    out += new_line(0) + "}";
}

}  // namespace

std::string to_text(const ExplainNode& root, std::span<const ExplainNode::Property> summary) {
    std::string out;
    write_text(root, 0, out);
    for (const auto& time : summary) out += fmt::format("\n{}: {} ms", time.name, value_text(time, false));
    return out;
}

std::string to_json(const ExplainNode& root, std::span<const ExplainNode::Property> summary) {
    std::string out = "[\n  {\n    \"Plan\": ";
    write_json(root, 4, out);
    for (const auto& time : summary)
        out += fmt::format(",\n    \"{}\": {}", time.name, value_text(time, true));
    return out + "\n  }\n]";
}

}  // namespace sortie::engine
