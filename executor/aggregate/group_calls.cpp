#include "executor/aggregate/group_calls.hpp"

#include "executor/expr/evaluator.hpp"
#include "planner/plan/aggregate_order.hpp"
#include "planner/plan/traversal.hpp"

namespace sortie::engine {

GroupCalls::GroupCalls(const Plan& plan, std::size_t share, Runtime& runtime)
    : plan_(plan),
      aggregate_(*plan.as<Aggregate>()),
      runtime_(runtime),
      sorts_context_(&runtime.context),
      states_(&runtime.context, {kKiB, 8 * kKiB, 64 * kKiB}),
      calls_(aggregate_.calls.size()) {
    const std::vector<GroupSort> sorts = plan_group_sorts(plan, runtime.query);
    for (const GroupSort& sort : sorts) add_sort(sort, share / sorts.size());

    const std::vector<ColumnId>& input = plan.inputs[0].output;
    for (std::size_t i = 0; i < calls_.size(); ++i) {
        const AggregateCall& call = aggregate_.calls[i];
        RunningCall& running = calls_[i];
        if (is_percentile(call)) {
            running.percentile.emplace(call);
            continue;
        }
        running.accumulator = make_accumulator(call, runtime.query);
        running.state.emplace(*running.accumulator, states_);
        FeedRule rule = feed_rule(call, input);
        if (call.distinct && !running.sorted) {
            rule.distinct = positions_of(input, aggregate_.groups);
            rule.distinct.insert(rule.distinct.end(), rule.args.begin(), rule.args.end());
        }
        running.input.emplace(std::move(rule), runtime.context);
    }
}

void GroupCalls::add_sort(const GroupSort& sort, std::size_t share) {
    const std::vector<ColumnId>& input = plan_.inputs[0].output;
    FeedRule admitted;
    if (sort.filter) admitted.filter = position_of(input, *sort.filter);
    if (sort.required) admitted.required = position_of(input, *sort.required);
    sorts_.emplace_back(sort, admitted, group_sort_task(plan_, sort, share, runtime_), sorts_context_,
                        runtime_);
    for (const std::size_t index : sort.calls) {
        FeedRule rule{positions_of(sort.columns, aggregate_.calls[index].args)};
        if (aggregate_.calls[index].distinct) rule.distinct = rule.args;
        calls_[index].sorted.emplace(std::move(rule), runtime_.context);
    }
}

void GroupCalls::start(Batch& batch) {
    batch_ = &batch;
    for (RunningSort& sort : sorts_) sort.input.start(batch);
    for (RunningCall& call : calls_) {
        if (call.input) call.input->start(batch);
    }
}

void GroupCalls::add(std::size_t begin, std::size_t end, bool is_whole) {
    const auto add_directly = [&](RunningCall& call) {
        call.state->add(call.input->args(), call.input->rows_between(begin, end));
    };
    for (RunningCall& call : calls_) {
        if (!call.sorted) add_directly(call);
    }
    for (RunningSort& sort : sorts_) {
        const Selection rows = sort.input.rows_between(begin, end);
        if (is_whole && rows.size() == 1 && !sort.plan.required) {
            // One row is in every order.
            for (const std::size_t call : sort.plan.calls) add_directly(calls_[call]);
        } else {
            sort.sorter.add(*batch_, rows);
            sort.rows += rows.size();
        }
    }
}

void GroupCalls::finish(Batch& output, std::size_t row, GenerationContext& arena) {
    for (RunningSort& sort : sorts_) {
        if (sort.rows > 0 || sort.plan.required) drain(sort, output, row);
    }
    for (std::size_t column = aggregate_.groups.size(); RunningCall & call : calls_) {
        Vector& out = output.fill(column++);
        if (call.percentile) {
            call.percentile->finish(out, row, arena);
        } else {
            call.state->finish(out, row, arena);
            call.state->restart();
        }
    }
}

void GroupCalls::drain(RunningSort& sort, Batch& output, std::size_t row) {
    bool needs_every_row = false;
    ranks_.clear();
    for (const std::size_t index : sort.plan.calls) {
        RunningCall& call = calls_[index];
        call.sorted->restart();
        needs_every_row = needs_every_row || !call.percentile;
        if (!call.percentile) continue;
        call.percentile->start(fraction_of(index, output, row), sort.rows);
        ranks_.insert(ranks_.end(), call.percentile->ranks().begin(), call.percentile->ranks().end());
    }
    if (needs_every_row) {
        sort.sorter.finish();
    } else {
        std::ranges::sort(ranks_);
        sort.sorter.finish_for({ranks_.begin(), std::ranges::unique(ranks_).begin()});
    }

    const std::size_t last_needed = needs_every_row  ? sort.rows
                                    : ranks_.empty() ? 0
                                                     : std::ranges::max(ranks_) + 1;
    for (std::size_t read = 0; read < last_needed;) {
        Batch& batch = *sort.sorter.next();
        read += batch.size();
        for (const std::size_t index : sort.plan.calls) {
            RunningCall& call = calls_[index];
            call.sorted->start(batch);
            if (call.percentile) {
                call.percentile->observe(*call.sorted->args()[0], batch.size());
            } else {
                call.state->add(call.sorted->args(), call.sorted->rows());
            }
        }
    }
    sort.sorter.reset();
    sort.rows = 0;
}

Value GroupCalls::fraction_of(std::size_t call, Batch& output, std::size_t row) {
    std::optional<Value>& constant = calls_[call].constant_fraction;
    if (constant) return *constant;
    const Expression& fraction = *aggregate_.calls[call].fraction;
    if (!overlaps(columns_read(fraction), set_of(aggregate_.groups)))
        return constant.emplace(evaluate_once(fraction, runtime_));
    for (std::size_t i = 0; i < aggregate_.groups.size(); ++i) {
        runtime_.outer_values[aggregate_.groups[i]] = output.fill(i).get(row);
    }
    return evaluate_once(fraction, runtime_);
}

void GroupCalls::report(MemoryReport& report) const {
    for (const RunningSort& sort : sorts_) sort.sorter.report(report);
    report.peak_bytes = std::max(report.peak_bytes, sorts_context_.peak_bytes());
}

}  // namespace sortie::engine
