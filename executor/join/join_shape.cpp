#include "executor/join/join_shape.hpp"

#include "types/positions.hpp"

namespace sortie::engine {

JoinShape::JoinShape(const PhysicalPlan& node, const Environment& environment)
    : plan(node),
      join(*node.as<Join>()),
      only_flags_right(join.kind == JoinKind::kRightSemi || join.kind == JoinKind::kRightAnti),
      keeps_left(join.kind != JoinKind::kInner && join.kind != JoinKind::kRight && !only_flags_right),
      keeps_right(join.kind == JoinKind::kRight || join.kind == JoinKind::kFull || only_flags_right),
      left_types(environment.types_of(node.inputs[0].output)),
      stored_types(environment.types_of(node.inputs[1].output)) {
    const std::size_t link_column = stored_types.size();
    if (node.as<physical::HashJoin>()) stored_types.emplace_back(TypeId::kBigint);
    if (keeps_right) stored_types.emplace_back(TypeId::kBoolean);
    stored_layout = RowLayout(stored_types);
    if (node.as<physical::HashJoin>()) link_offset = stored_layout.fields()[link_column].offset;
    if (keeps_right) matched_offset = stored_layout.fields().back().offset;

    for (const JoinKey& key : join.keys) {
        left_keys.push_back(position_of(node.inputs[0].output, key.left.as<ColumnRef>()->id));
        right_keys.push_back(position_of(node.inputs[1].output, key.right.as<ColumnRef>()->id));
        key_fields.push_back(stored_layout.fields()[right_keys.back()]);
    }
    has_integer_key =
        key_fields.size() == 1 && key_fields[0].type.form() == Form::kInt && !join.keys[0].nulls_match;
}

Selection JoinShape::rows_that_can_match(std::span<const Vector* const> keys, std::size_t rows,
                                         RowIndex* out) const {
    if (std::ranges::none_of(keys, &Vector::may_have_nulls)) return all_rows(rows);
    return {out, std::ranges::copy_if(all_rows(rows), out, [&](RowIndex row) {
                     return !has_null_key(keys, row);
                 }).out};
}

}  // namespace sortie::engine
