#include "examples/repl/plan_page.hpp"

#include <fmt/format.h>

#define BOOST_BIND_GLOBAL_PLACEHOLDERS  // Boost 1.74's own JSON parser trips its warning
#include <algorithm>
#include <array>
#include <boost/property_tree/json_parser.hpp>
#include <sstream>

#include "examples/repl/timeline_chart.hpp"

namespace repl {
namespace {

using Node = boost::property_tree::ptree;

constexpr std::string_view kPageHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><title>Query plan</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --page: #f6f7f9; --card: #fff; --ink: #1c2430; --faint: #5c6878; --line: #ccd3dd;
        --true: #2563c9; --guess: #9fb0c8; --time: #d9770a; --full: #20905a; --warn: #b42323 }
@media (prefers-color-scheme: dark) {
  :root { --page: #14181e; --card: #1e242d; --ink: #e4e9f0; --faint: #9aa7b8; --line: #3a4453; --true: #6ea2f5;
          --guess: #5d6c82; --warn: #ff8f8f } }
body { margin: 24px auto; padding: 0 20px; max-width: 1240px; font: 14px/1.45 system-ui, sans-serif;
       background: var(--page); color: var(--ink) }
h1 { font-size: 20px; margin: 0 } h1 small { font-weight: 400; font-size: 14px; color: var(--faint); margin-left: 8px }
pre, section { background: var(--card); border: 1px solid var(--line); border-radius: 6px; padding: 10px 14px }
pre, code { font: 12.5px/1.45 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere }
ul { list-style: none; margin: 0; padding: 0 } li { padding-top: 10px; position: relative }
li li { margin-left: 14px; padding-left: 16px } li li:not(:last-child) { border-left: 2px solid var(--line) }
li li::before { content: ""; position: absolute; left: 0; top: 0; width: 14px; height: 30px;
                border: solid var(--line); border-width: 0 0 2px 2px }
li li:not(:last-child)::before { left: -2px }
h2 { font-size: 15px; margin: 0; overflow-wrap: anywhere } p { margin: 2px 0 0; color: var(--faint) } code { color: var(--ink) }
dl { display: grid; grid-template-columns: repeat(auto-fill, minmax(170px, 1fr)); gap: 8px 18px; margin: 8px 0 0 }
dt { font-size: 11px; text-transform: uppercase; letter-spacing: .05em; color: var(--faint) } dd { margin: 0 }
dd small { display: block; color: var(--faint) } mark { background: none; color: var(--warn); font-weight: 600 }
.bar { height: 6px; margin: 3px 0; border-radius: 3px; background: var(--page) }
.bar i { display: block; height: 100%; min-width: 2px; border-radius: 3px }
.swatch { display: inline-block; width: 11px; height: 11px; margin-right: 7px; border-radius: 2px }
.threads { display: grid; grid-template-columns: auto 1fr; gap: 4px 12px; align-items: center; margin: 8px 0; color: var(--faint) }
.threads svg { width: 100%; height: 34px; background: var(--page) } .threads div { display: flex; justify-content: space-between }
.legend span { margin-right: 16px; white-space: nowrap }
</style>
)";

std::string escaped(std::string_view text) {
    std::string safe;
    for (const char letter : text) {
        const bool is_special = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
        safe += is_special ? fmt::format("&#{};", int{letter}) : std::string(1, letter);
    }
    return safe;
}

std::string grouped(double number) {
    std::string digits = fmt::format("{:.0f}", number);
    for (std::size_t at = digits.size(); at > 3;) digits.insert(at -= 3, ",");
    return digits;
}

std::string counted(double number, std::string_view one, std::string_view many) {
    return fmt::format("{} {}", grouped(number), number == 1 ? one : many);
}

std::string in_bytes(double bytes) {
    static constexpr std::array kUnits{"B", "kB", "MB", "GB", "TB"};
    std::size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
    return fmt::format("{:.{}f} {}", bytes, unit == 0 || bytes >= 100 ? 0 : 1, kUnits[unit]);
}

std::string bar(double part, double whole, std::string_view colour) {
    return fmt::format(R"x(<div class="bar"><i style="width:{:.1f}%;background:var(--{})"></i></div>)x",
                       whole > 0 ? std::clamp(100 * part / whole, 0.0, 100.0) : 0.0, colour);
}

std::string figure(std::string_view title, const std::string& main, const std::string& bars,
                   const std::string& note) {
    return fmt::format("<div><dt>{}</dt><dd>{}{}<small>{}</small></dd></div>", title, main, bars, note);
}

double number_in(const Node& node, const char* name) { return node.get(name, 0.0); }

const Node& children_of(const Node& node) {
    static const Node none;
    return node.get_child("Plans", none);
}

double total_time(const Node& node) {
    return number_in(node, "Actual Total Time") * number_in(node, "Actual Loops");
}

std::string beside_estimate(std::string_view title, double actual, double planned, std::string_view unit,
                            bool may_stop_early = false) {
    constexpr double kFarOff = 10;
    const double most = std::max({actual, planned, 1.0});
    const double error = most / std::max(may_stop_early ? planned : std::min(actual, planned), 1.0);
    return figure(
        title, fmt::format("<b>{}</b>{}", grouped(actual), unit),
        bar(actual, most, "true") + bar(planned, most, "guess"),
        fmt::format("estimated {}{}{}", grouped(planned), unit,
                    error >= kFarOff ? fmt::format(", <mark>{}&times; off</mark>", grouped(error)) : ""));
}

std::string figures_of(const Node& node, double query_time, bool is_under_limit) {
    const auto number = [&](const char* name) { return number_in(node, name); };
    if (number("Actual Loops") == 0)
        return figure("Rows", "never executed", "", "estimated " + grouped(number("Plan Rows")));
    double own_time = total_time(node);
    for (const auto& child : children_of(node)) own_time = std::max(own_time - total_time(child.second), 0.0);
    std::string html =
        beside_estimate("Rows", number("Actual Rows"), number("Plan Rows"), "", is_under_limit) +
        beside_estimate("Row width", number("Actual Width"), number("Plan Width"), " B") +
        figure(
            "Own time", fmt::format("<b>{:.2f}</b> ms", own_time), bar(own_time, query_time, "time"),
            fmt::format("{:.2f} ms with its inputs{}", total_time(node),
                        number("Actual Loops") > 1 ? ", " + grouped(number("Actual Loops")) + " loops" : ""));
    if (const double held = number("Block Bytes"); held > 0) {
        const double used = std::min(number("Row Bytes"), held);
        html += figure(
            "Blocks",
            fmt::format("<b>{}</b>, {:.0f}% full", grouped(number("Blocks Allocated")), 100 * used / held),
            bar(used, held, "full"),
            fmt::format("first {}, at most {}", in_bytes(number("Initial Block Bytes")),
                        in_bytes(number("Max Block Bytes"))));
    }
    if (const double share = number("Memory Share Bytes"); share > 0) {
        const double peak = number("Peak Memory Bytes");
        html += figure("Peak memory", "<b>" + in_bytes(peak) + "</b>", bar(peak, share, "full"),
                       "of a share of " + in_bytes(share));
    }
    if (number("Pipeline") > 0) {
        html += figure("Pipeline", "<b>" + grouped(number("Pipeline")) + "</b>", "",
                       counted(number("Workers Used"), "worker", "workers") + ", " +
                           grouped(number("Workers Planned")) + " planned");
    }
    if (number("Spilled Bytes") > 0) {
        html += figure("Spilled",
                       fmt::format("<mark>{}</mark> by {}", in_bytes(number("Spilled Bytes")),
                                   escaped(node.get("Spill IO", ""))),
                       "",
                       number("Runs") > 0 ? counted(number("Runs"), "run", "runs") + ", " +
                                                counted(number("Merge Passes"), "merge pass", "merge passes")
                                          : "");
    }
    return html;
}

std::string heading_of(const Node& node) {
    std::string heading = node.get("Node Type", "");
    const auto add = [&](const char* name, std::string_view before, std::string_view after = "") {
        if (const auto text = node.get_optional<std::string>(name))
            heading += fmt::format("{}{}{}", before, *text, after);
    };
    add("Index Name", " using ");
    add("Relation Name", " on ");
    add("Function Name", " on ");
    for (const char* name : {"Join Type", "Strategy", "Sort Method", "Subplan Name"}) add(name, " (", ")");
    return escaped(heading);
}

bool reads_all_first(const Node& node) {
    const std::string strategy = node.get("Strategy", "");
    return node.get("Node Type", "") == "Sort" || strategy == "Plain" || strategy == "Hashed";
}

void draw_node(const Node& node, double query_time, bool is_under_limit, TimelineChart& timeline,
               std::string& html) {
    const std::string swatch = timeline.add(node, heading_of(node));
    html += "<li><section><h2>" + swatch + heading_of(node) + "</h2>";
    for (const auto& [name, value] : node) {
        if (name.find("Key") == name.npos && !name.ends_with("Cond") && !name.ends_with("Filter")) continue;
        std::string text = value.data();
        for (const auto& item : value) text += (text.empty() ? "" : ", ") + item.second.data();
        html += fmt::format("<p>{}: <code>{}</code></p>", escaped(name), escaped(text));
    }
    html += "<dl>" + figures_of(node, query_time, is_under_limit) + "</dl></section>\n<ul>";
    const bool stops_input =
        node.get("Node Type", "") == "Limit" || (is_under_limit && !reads_all_first(node));
    for (const auto& child : children_of(node))
        draw_node(child.second, query_time, stops_input, timeline, html);
    html += "</ul></li>";
}

}  // namespace

std::string plan_page(std::string_view query, const std::string& json) {
    Node document;
    std::istringstream text(json);
    boost::property_tree::read_json(text, document);
    const Node& root = document.front().second.get_child("Plan");
    std::string html = fmt::format(
        "{}<h1>Query plan<small>{:.2f} ms, {}; rows flow upwards</small></h1>\n<pre>{}</pre>\n", kPageHead,
        total_time(root), counted(number_in(root, "Actual Rows"), "row", "rows"), escaped(query));
    TimelineChart timeline;
    std::string nodes;
    draw_node(root, total_time(root), false, timeline, nodes);
    return html + timeline.html() + "<ul>" + nodes + "</ul></html>\n";
}

}  // namespace repl
