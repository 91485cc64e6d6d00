#include "session/commands/written_rows.hpp"

namespace sortie::engine {
namespace {

const std::vector<Expression>& afterwards_of(const PhysicalQuery& query) {
    return query.afterwards.as<Project>()->expressions;
}

std::vector<ColumnId> ids_of_inputs(const statement::Write& write) {
    std::vector<ColumnId> ids;
    ids.reserve(write.inputs.size());
    for (const statement::Write::Input& input : write.inputs) ids.push_back(input.id);
    return ids;
}

}  // namespace

std::vector<Type> returned_types(const statement::Write& write, const PhysicalQuery& query) {
    std::vector<Type> types;
    types.reserve(write.returned.size());
    for (const Expression& result : std::span(afterwards_of(query)).first(write.returned.size()))
        types.push_back(result.type);
    return types;
}

WrittenRows::WrittenRows(const statement::Write& write, const PhysicalQuery& query, Environment environment)
    : write_(write),
      environment_(std::move(environment)),
      ids_(ids_of_inputs(write)),
      inputs_(environment_.types_of(ids_), environment_.context),
      evaluator_(afterwards_of(query), ids_, environment_) {}

void WrittenRows::start(Batch* new_rows, Batch* old_rows, Batch* query_rows) {
    const std::array sources{new_rows, old_rows, query_rows};
    inputs_.set_size((new_rows != nullptr ? new_rows : query_rows)->size());
    for (std::size_t i = 0; i < ids_.size(); ++i) {
        if (Batch* source = sources[static_cast<std::size_t>(write_.inputs[i].source)]) {
            inputs_.lend(i, source->column(write_.inputs[i].position));
        } else {
            inputs_.fill(i).fill({}, inputs_.size());
        }
    }
    evaluator_.start(inputs_);
}

void WrittenRows::add_to(HeldRows& held) {
    if (!results_) results_.emplace(held.types(), environment_.context);
    results_->set_size(inputs_.size());
    for (std::size_t i = 0; i < write_.returned.size(); ++i) results_->lend(i, evaluate(i));
    held.add(*results_);
}

}  // namespace sortie::engine
