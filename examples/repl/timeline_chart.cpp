#include "examples/repl/timeline_chart.hpp"

#include <fmt/format.h>
#include <array>
#include <boost/property_tree/ptree.hpp>

namespace repl {

std::string TimelineChart::add(const boost::property_tree::ptree& node, const std::string& name) {
    const auto threads = node.get_child_optional("Timeline");
    if (!threads) return "";
    // Okabe and Ito's colours, which colour-blind readers can tell apart, and a grey.
    static constexpr std::array kColours{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                         "#56b4e9", "#d55e00", "#f0e442", "#888"};
    const char* colour = kColours[nodes_++ % kColours.size()];
    const std::string label = fmt::format("{}, pipeline {}", name, node.get("Pipeline", 0));
    slot_microseconds_ = node.get("Slot Microseconds", 0.0);
    strips_.resize(threads->size());

    double slots_taken = 0;
    for (std::size_t number = 0; const auto& thread : *threads) {
        Strip& strip = strips_[number++];
        strip.heights.resize(thread.second.size());
        std::string path;
        for (std::size_t slot = 0; const auto& entry : thread.second) {
            const auto share = entry.second.get_value<double>();
            if (share > 0)
                path += fmt::format("M{} {:.3f}h1v{:.3f}h-1z", slot, 1 - strip.heights[slot], -share);
            strip.heights[slot++] += share;
            slots_taken += share;
        }
        if (!path.empty())
            strip.shapes +=
                fmt::format(R"(<path d="{}" fill="{}"><title>{}</title></path>)", path, colour, label);
    }

    std::string swatch = fmt::format(R"(<i class="swatch" style="background:{}"></i>)", colour);
    constexpr double kLeastVisible = 0.25;
    if (slots_taken >= kLeastVisible) legend_ += fmt::format("<span>{}{}</span> ", swatch, label);
    return swatch;
}

std::string TimelineChart::html() const {
    if (strips_.empty()) return "";
    const std::size_t slots = strips_[0].heights.size();
    std::string html = R"(<section><h2>What each thread did</h2><div class="threads">)";
    for (std::size_t number = 1; const Strip& strip : strips_) {
        html += fmt::format(
            R"(<span>Thread {}</span><svg viewBox="0 0 {} 1" preserveAspectRatio="none" shape-rendering="crispEdges">{}</svg>)",
            number++, slots, strip.shapes);
    }
    return html +
           fmt::format(
               R"(<span></span><div><span>0</span><span>{:.2f} ms</span></div></div><p class="legend">{}</p></section>)",
               slot_microseconds_ * static_cast<double>(slots) / 1000, legend_);
}

}  // namespace repl
