#include "executor/aggregate/group_calls.hpp"

#include "executor/expr/evaluator.hpp"
#include "planner/plan/aggregate_order.hpp"
#include "planner/plan/traversal.hpp"

namespace sortie::engine {

GroupCalls::GroupCalls(const PhysicalPlan& plan, std::size_t share, std::size_t workers,
                       Environment& environment, const Workspace& workspace)
    : aggregate_(*plan.as<physical::GroupAggregate>()),
      input_(plan.inputs[0].output),
      environment_(environment),
      sorts_context_(&environment.context),
      calls_(aggregate_.calls.size()) {
    for (std::size_t i = 0; i < calls_.size(); ++i) {
        const AggregateCall& call = aggregate_.calls[i];
        if (is_percentile(call)) {
            calls_[i].percentile.emplace(call);
        } else {
            calls_[i].accumulator = make_accumulator(call, environment);
        }
    }
    for (const GroupSort& sort : aggregate_.sorts)
        add_sorter(sort, share / aggregate_.sorts.size(), workers, workspace);
    while (parts_.size() < workers) add_part();
}

void GroupCalls::add_sorter(const GroupSort& sort, std::size_t share, std::size_t workers,
                            const Workspace& workspace) {
    // A result that holds every row cannot spill, and takes up to three times its size while it grows.
    std::size_t parts = 1;
    for (const std::size_t index : sort.calls) {
        const AggregateKind kind = aggregate_.calls[index].kind;
        if (kind == AggregateKind::kStringAgg || kind == AggregateKind::kArrayAgg) parts += 3;
    }
    SortTask task{.input = environment_.types_of(input_),
                  .columns = positions_of(input_, sort.columns),
                  .keys = key_columns(sort.order, sort.columns),
                  .memory = sort.memory,
                  .share = std::max(share / parts, Allowance::kMinimum),
                  .lanes = workers};
    sorters_.emplace_back(std::move(task), sorts_context_, workspace);

    for (const std::size_t index : sort.calls) {
        FeedRule rule{positions_of(sort.columns, aggregate_.calls[index].args)};
        if (aggregate_.calls[index].distinct)
            rule.distinct = positions_of(sort.columns, columns_of(aggregate_.calls[index].order));
        calls_[index].sorted.emplace(std::move(rule), environment_.context);
    }
}

void GroupCalls::add_part() {
    Part& part = parts_.emplace_back(environment_.context);
    part.calls.resize(calls_.size());
    for (std::size_t i = 0; i < calls_.size(); ++i) {
        if (calls_[i].percentile) continue;
        FeedRule rule = feed_rule(aggregate_.calls[i], input_);
        if (aggregate_.calls[i].distinct && !calls_[i].sorted) {
            rule.distinct = positions_of(input_, aggregate_.groups);
            for (const SortKey& key : aggregate_.calls[i].order)
                rule.distinct.push_back(position_of(input_, key.column));
        }
        part.calls[i].emplace(
            PartialCall{{*calls_[i].accumulator, part.states}, {std::move(rule), environment_.context}});
    }
    for (const GroupSort& sort : aggregate_.sorts) {
        FeedRule admitted;
        if (sort.filter) admitted.filter = position_of(input_, *sort.filter);
        if (sort.required) admitted.required = position_of(input_, *sort.required);
        part.sorts.push_back({{std::move(admitted), environment_.context}});
    }
}

void GroupCalls::start(Batch& batch, std::size_t worker, std::size_t morsel) {
    Part& part = parts_[worker];
    part.batch = &batch;
    part.morsel = morsel;
    for (PartialSort& sort : part.sorts) sort.input.start(batch);
    for (std::optional<PartialCall>& call : part.calls) {
        if (call) call->input.start(batch);
    }
}

void GroupCalls::add(std::size_t begin, std::size_t end, bool is_whole, std::size_t worker) {
    Part& part = parts_[worker];
    const auto add_directly = [&](std::size_t index) {
        PartialCall& call = *part.calls[index];
        call.state.add(call.input.args(), call.input.rows_between(begin, end));
    };
    for (std::size_t i = 0; i < calls_.size(); ++i) {
        if (!calls_[i].sorted) add_directly(i);
    }
    for (std::size_t i = 0; i < part.sorts.size(); ++i) {
        const GroupSort& plan = aggregate_.sorts[i];
        const Selection rows = part.sorts[i].input.rows_between(begin, end);
        if (is_whole && rows.size() == 1 && !plan.required) {
            // One row is in every order.
            std::ranges::for_each(plan.calls, add_directly);
        } else {
            sorters_[i].add(*part.batch, rows, worker, part.morsel);
            part.sorts[i].rows += rows.size();
        }
    }
}

void GroupCalls::finish(Batch& output, std::size_t row, GenerationContext& arena) {
    for (std::size_t sort = 0; sort < aggregate_.sorts.size(); ++sort) {
        std::size_t rows = 0;
        for (Part& part : parts_) rows += std::exchange(part.sorts[sort].rows, 0);
        if (rows > 0 || aggregate_.sorts[sort].required) drain(sort, rows, output, row);
    }
    Part& first = parts_.front();
    for (std::size_t i = 0; i < calls_.size(); ++i) {
        Vector& out = output.fill(aggregate_.groups.size() + i);
        if (calls_[i].percentile) {
            calls_[i].percentile->finish(out, row, arena);
            continue;
        }
        AggregateState& state = first.calls[i]->state;
        for (std::size_t worker = 1; !calls_[i].sorted && worker < parts_.size(); ++worker)
            state.combine(parts_[worker].calls[i]->state);
        state.finish(out, row, arena);
        state.restart();
    }
}

void GroupCalls::drain(std::size_t sort, std::size_t rows, Batch& output, std::size_t row) {
    const std::vector<std::size_t>& readers = aggregate_.sorts[sort].calls;
    Sorter& sorter = sorters_[sort];
    bool needs_every_row = false;
    ranks_.clear();
    for (const std::size_t index : readers) {
        RunningCall& call = calls_[index];
        call.sorted->restart();
        needs_every_row = needs_every_row || !call.percentile;
        if (!call.percentile) continue;
        call.percentile->start(fraction_of(index, output, row), rows);
        ranks_.insert(ranks_.end(), call.percentile->ranks().begin(), call.percentile->ranks().end());
    }

    if (needs_every_row) {
        sorter.finish();
    } else {
        std::ranges::sort(ranks_);
        ranks_.erase(std::ranges::unique(ranks_).begin(), ranks_.end());
        sorter.finish_for(ranks_);
    }

    const std::size_t last_needed = needs_every_row  ? rows
                                    : ranks_.empty() ? 0
                                                     : std::ranges::max(ranks_) + 1;
    for (std::size_t read = 0; read < last_needed;) {
        if (!needs_every_row) {
            const std::size_t rank = *std::ranges::lower_bound(ranks_, read);
            sorter.skip(rank - read);
            read = rank;
        }
        Batch& batch = *sorter.next();
        const RowRange positions{read, read + batch.size()};
        read = positions.end;
        for (const std::size_t index : readers) {
            RunningCall& call = calls_[index];
            call.sorted->start(batch);
            if (call.percentile) {
                call.percentile->observe(*call.sorted->args()[0], positions);
            } else {
                parts_.front().calls[index]->state.add(call.sorted->args(), call.sorted->rows());
            }
        }
    }
    sorter.reset();
}

Value GroupCalls::fraction_of(std::size_t call, Batch& output, std::size_t row) {
    std::optional<Value>& constant = calls_[call].constant_fraction;
    if (constant) return *constant;
    const Expression& fraction = *aggregate_.calls[call].fraction;
    if (!overlaps(columns_read(fraction), set_of(aggregate_.groups)))
        return constant.emplace(evaluate_once(fraction, environment_));

    for (std::size_t i = 0; i < aggregate_.groups.size(); ++i) {
        environment_.outer_values[aggregate_.groups[i]] = output.fill(i).get(row);
    }
    return evaluate_once(fraction, environment_);
}

void GroupCalls::report(MemoryReport& report) const {
    for (const Sorter& sorter : sorters_) sorter.report(report);
    report.peak_bytes = std::max(report.peak_bytes, sorts_context_.peak_bytes());
}

}  // namespace sortie::engine
