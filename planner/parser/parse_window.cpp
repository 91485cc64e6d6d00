// The windows of OVER and WINDOW, and their frames.

#include "planner/parser/grammar.hpp"
#include "types/failure.hpp"

namespace sortie::engine::syntax {

WindowSpec Grammar::window() {
    using enum FrameBound::Kind;
    WindowSpec spec{position()};
    expect("(");
    if (sees_name() && !sees_any("partition rows range groups")) spec.base = name().text;
    if (accept("partition by")) spec.partition = expressions();
    if (accept("order by")) spec.order = sort_items();
    if (sees_any("rows range groups")) {
        const std::size_t at = position();
        spec.has_frame = true;
        spec.unit = sees("rows")    ? Frame::Unit::kRows
                    : sees("range") ? Frame::Unit::kRange
                                    : Frame::Unit::kGroups;
        take();
        const bool has_end = accept("between");
        spec.start = frame_edge();
        if (has_end) {
            expect("and");
            spec.end = frame_edge();
        }
        if (spec.start.kind == kUnboundedFollowing || spec.end.kind == kUnboundedPreceding ||
            spec.start.kind > spec.end.kind) {
            fail_at(at, sqlstate::kWindowingError, "a frame cannot end before it starts");
        }
        if (accept("exclude") && !accept("no others")) {
            spec.exclusion = accept("current row")            ? Frame::Exclusion::kCurrentRow
                             : expect_either("group", "ties") ? Frame::Exclusion::kGroup
                                                              : Frame::Exclusion::kTies;
        }
    }
    expect(")");
    return spec;
}

FrameEdge Grammar::frame_edge() {
    using enum FrameBound::Kind;
    if (accept("unbounded preceding")) return {kUnboundedPreceding};
    if (accept("unbounded following")) return {kUnboundedFollowing};
    if (accept("current row")) return {kCurrentRow};
    Expr offset = expression();
    return {expect_either("preceding", "following") ? kPreceding : kFollowing, std::move(offset)};
}

}  // namespace sortie::engine::syntax
