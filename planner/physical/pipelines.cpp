#include "planner/physical/pipelines.hpp"

#include "planner/physical/memory_shares.hpp"
#include "planner/physical/node_traits.hpp"
#include "planner/plan/expression_parts.hpp"
#include "storage/catalog/table.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

constexpr double kBytesWorthAWorker = 2 * kMiB;  // less is read before a thread wakes
constexpr double kNestedRunWeight = 64;    // what running a plan for a row costs, beside scanning the row
constexpr double kScanBytes = 256 * kKiB;  // what a worker holds of its source
constexpr double kValuesPerColumn = kBatchRows * sizeof(Numeric);
constexpr double kRowsInFlight = 4;  // the copies of one wide row that a worker may hold
constexpr double kBatchPartOfWorkspace =
    4;  // workers' batches count against no share, and must stay within this

constexpr std::size_t kSharedBytesPerWorker = kMiB;  // of the rows of a WITH query

/// The rows that leave a node, and what their pipeline has asked for so far.
struct Flow {
    std::size_t pipeline = 0;
    double source_bytes = 0;
    /// They come as exactly one morsel, on the calling thread.
    bool is_one_stream = false;
    bool has_order_to_keep = true;
    /// They come from an ORDER BY, whose author expects even a sum of floats to follow it.
    bool is_sorted = false;
    /// The source can cut its morsels where any prefix of these columns changes.
    std::vector<ColumnId> cuttable;

    /// More work than a Gather's copying, so that workers would pay.
    bool has_work = false;
    double weight = 1;
    double batch_bytes = kScanBytes;
    std::size_t affordable_workers = SIZE_MAX;
};

/// The columns whose groups a step must see whole; nothing if it works row by row.
std::optional<std::vector<ColumnId>> group_columns(const PhysicalPlan& step) {
    if (const auto* aggregate = step.as<Aggregate>()) return aggregate->groups;
    if (const auto* window = step.as<Window>()) return window->partition;
    if (const auto* unique = step.as<Unique>()) return unique->keys;
    if (const auto* sort = step.as<physical::IncrementalSort>()) {
        std::vector<ColumnId> columns = columns_of(sort->keys);
        columns.resize(sort->expected_bound ? 0 : sort->presorted);
        return columns;
    }
    return step.as<Limit>() ? std::optional(std::vector<ColumnId>()) : std::nullopt;
}

std::vector<ColumnId> cuttable_columns(const PhysicalPlan& source) {
    if (const auto* scan = source.as<physical::IndexScan>(); scan && scan->access.is_divisible) {
        const std::size_t field = scan->access.index->keys[scan->access.points.size()].column;
        if (const auto column = column_of_field(source.output, scan->fields, field)) return {*column};
    }
    const auto* sort = source.as<physical::AnySort>();
    std::vector<ColumnId> columns = sort ? columns_of(sort->keys) : std::vector<ColumnId>();
    if (const auto* grouped = source.as<physical::GroupedSort>()) columns.resize(grouped->group_keys);
    return columns;
}

/// The same columns under the names that they have above the step, as far as they get there.
std::vector<ColumnId> carried_through(const PhysicalPlan& step, const std::vector<ColumnId>& columns) {
    std::vector<ColumnId> carried;
    const auto* project = step.as<Project>();
    for (const ColumnId id : columns) {
        const std::size_t position = project
                                         ? position_of(project->expressions, std::optional(id), plain_column)
                                         : position_of(step.output, id);
        if (position == step.output.size()) break;
        carried.push_back(step.output[position]);
    }
    return carried;
}

bool is_one_stream(const PhysicalPlan& source) {
    if (const auto* scan = source.as<physical::IndexScan>()) return !scan->access.is_divisible;
    if (const auto* values = source.as<Values>()) return values->rows->size() == 1;
    if (const auto* sort = source.as<physical::FullSort>()) return sort->expected_bound.has_value();
    return source.as<physical::PlainAggregate>() || source.as<physical::Gather>();
}

bool only_picks_columns(const PhysicalPlan& step) {
    return step.as<Project>() &&
           std::ranges::all_of(step.as<Project>()->expressions, [](const Expression& own) {
               return own.as<ColumnRef>() || own.as<Constant>();
           });
}

bool follows_order_of_rows(const AggregateCall& call) {
    const AggregateProperties properties = properties_of(call.kind);
    const bool rounds = call.result.form() == Form::kFloat && !properties.ignores_repeats;
    return call.order.empty() && (properties.takes_first || rounds);
}

bool has_serial_aggregate(const PhysicalPlan& node) {
    const auto is_serial = [](const AggregateCall& call) { return call.kind == AggregateKind::kHost; };
    if (const auto* window = node.as<Window>())
        return std::ranges::any_of(window->calls, is_serial, &WindowCall::call);
    return node.as<Aggregate>() && std::ranges::any_of(node.as<Aggregate>()->calls, is_serial);
}

/// Whether running it again would be noticed by the host, or would find its input gone.
bool runs_only_once(const PhysicalPlan& node) {
    const auto* scan = node.as<SourceScan>();
    bool found =
        has_serial_aggregate(node) || (scan && !scan->source->can_start_again(known_values(scan->args)));
    for_each_expression(node, [&](const Expression& expression) {
        found =
            found || any_part(expression, [](const Expression& part) {
                const auto* call = part.as<Call>();
                return call && call->function->state && call->function->volatility == Volatility::kVolatile;
            });
    });
    return found;
}

class PipelineCutter {
public:
    PipelineCutter(PhysicalQuery& query, const QuerySettings& settings)
        : query_(query), settings_(settings) {}

    void cut_query(Destination destination) {
        shared_is_pinned_.resize(query_.shared.size());
        for (PhysicalPlan& shared : query_.shared) {
            Flow flow = cut(shared);
            if (flow.has_order_to_keep) serialize(shared, flow);
            afford_share(flow, share_of(query_.workspace, query_.crowd, settings_), kSharedBytesPerWorker);
            end(flow);
        }
        Flow flow = cut(query_.root);
        flow.has_work |= destination == Destination::kWriter;
        gather(query_.root, flow);
        for_each_subquery(query_.afterwards, [&](const Expression& subquery) {
            if (!subplan_of(subquery).as<physical::Gather>()) cut_nested(subplan_of(subquery), true);
        });
        query_.can_start_again = can_start_again_;
    }

private:
    Flow cut(PhysicalPlan& plan) {
        Flow flow;
        switch (traits_of(plan).role) {
            case Role::kStep: flow = cut_step(plan); break;
            case Role::kAppend: flow = cut_append(plan); break;
            case Role::kBreaker:
                for (std::size_t i = 0; i < plan.inputs.size(); ++i) cut_sink(plan, i);
                [[fallthrough]];
            default: flow = begin(plan);
        }
        plan.pipeline = flow.pipeline;
        flow.batch_bytes +=
            kValuesPerColumn * static_cast<double>(only_picks_columns(plan) ? 0 : plan.output.size()) / 2 +
            kRowsInFlight * plan.estimate.width;
        afford_share(flow, plan.share, traits_of(plan).bytes_per_worker);
        // Its morsels all go to the calling thread.
        if (is_pinned(plan)) flow.affordable_workers = 1;
        can_start_again_ = can_start_again_ && !runs_only_once(plan);

        for_each_subquery(plan, [&](const Expression& subquery) {
            PhysicalPlan& subplan = subplan_of(subquery);
            const bool is_correlated = !columns_read(subquery).empty();
            if (is_correlated) flow.weight = std::max(flow.weight, kNestedRunWeight);
            if (!subplan.as<physical::Gather>()) cut_nested(subplan, is_correlated);
        });
        return flow;
    }

    Flow begin(PhysicalPlan& source) {
        Flow flow{query_.pipelines.size(), source_bytes(source), is_one_stream(source)};
        source.pipeline = flow.pipeline;
        query_.pipelines.emplace_back();
        const bool is_hashed = source.as<physical::HashAggregate>() || source.as<physical::GroupedSort>();
        flow.has_order_to_keep = !is_hashed;
        flow.is_sorted = source.as<physical::FullSort>() || (source.as<Window>() && !source.order.empty());
        flow.has_work = is_hashed || source.as<SourceScan>() || source.as<Window>();
        flow.cuttable = cuttable_columns(source);
        const auto* scan = source.as<SourceScan>();
        if (flow.is_one_stream || (scan && !scan->source->divisible_bytes(known_values(scan->args))))
            flow.source_bytes = 0;
        return flow;
    }

    Flow cut_step(PhysicalPlan& step) {
        if (step.as<Join>()) cut_sink(step, 1);
        Flow flow = cut(step.inputs[0]);
        if (is_applied_limit(step)) return flow;
        if (step.as<physical::LookupJoin>()) {
            cut_nested(step.inputs[1], true);
            flow.weight = std::max(flow.weight, kNestedRunWeight);
        }

        if (is_pinned(step)) serialize(step.inputs[0], flow);
        if (const std::optional<std::vector<ColumnId>> groups = group_columns(step)) {
            const auto is_in_group = [&](ColumnId id) { return contains(*groups, id); };
            flow.cuttable.erase(std::ranges::find_if_not(flow.cuttable, is_in_group), flow.cuttable.end());
            if (flow.cuttable.empty()) serialize(step.inputs[0], flow);
            query_.pipelines[flow.pipeline].cut_keys = flow.cuttable.size();
        }

        flow.has_work |= !only_picks_columns(step);
        flow.cuttable = carried_through(step, flow.cuttable);
        if (step.as<ProjectSet>()) flow.weight *= step.estimate.rows / step.inputs[0].estimate.rows;
        if (const auto* join = step.as<Join>()) {
            if (join->keys.empty() && step.as<physical::HashJoin>())
                flow.weight *= step.inputs[1].estimate.rows;
            // A sweep's sort is the planner's own.
            if (const auto* sweep = step.as<physical::SweepJoin>(); sweep && sweep->swept)
                flow.is_sorted = false;
            flow.is_one_stream = false;
            flow.cuttable.clear();
        }
        return flow;
    }

    Flow cut_append(PhysicalPlan& append) {
        Flow all;
        for (PhysicalPlan& input : append.inputs) {
            const Flow flow = cut(input);
            all.source_bytes = std::max(all.source_bytes, flow.source_bytes);
            all.weight = std::max(all.weight, flow.weight);
            all.has_work |= flow.has_work;
            all.is_sorted |= flow.is_sorted;
            end(flow);
        }
        all.pipeline = begin(append).pipeline;
        return all;
    }

    /// Ends the pipeline of one of the node's inputs, in the node.
    void cut_sink(PhysicalPlan& sink, std::size_t which) {
        PhysicalPlan& input = sink.inputs[which];
        Flow flow = cut(input);
        const auto* sort = sink.as<Sort>();
        const auto* aggregate = sink.as<Aggregate>();
        if ((sort && sort->stable) || is_pinned(sink) ||
            (aggregate && flow.is_sorted && std::ranges::any_of(aggregate->calls, follows_order_of_rows)))
            serialize(input, flow);
        afford_share(flow, sink.share, traits_of(sink).bytes_per_worker);
        end(flow);
    }

    /// For a plan that runs inside an expression or a join.
    void cut_nested(PhysicalPlan& plan, bool runs_for_each_row) {
        const bool was_for_each_row = std::exchange(is_for_each_row_, is_for_each_row_ || runs_for_each_row);
        Flow flow = cut(plan);
        gather(plan, flow);
        is_for_each_row_ = was_for_each_row;
    }

    void serialize(PhysicalPlan& plan, Flow& flow) {
        if (!flow.is_one_stream) gather(plan, flow);
    }

    void gather(PhysicalPlan& plan, Flow& flow) {
        if (!flow.has_work && !settings_.force_parallel) flow.affordable_workers = 1;
        end(flow);
        query_.pipelines[flow.pipeline].is_streamed = true;
        const bool is_sorted = flow.is_sorted;
        put_above(plan, physical::Gather{flow.has_order_to_keep || plan.as<physical::GroupedSort>()});
        flow = begin(plan);
        flow.is_sorted = is_sorted;
    }

    /// Tests want their workers, however little each then has.
    void afford_share(Flow& flow, std::size_t share, std::size_t bytes_per_worker) const {
        if (bytes_per_worker > 0 && !settings_.force_parallel) afford(flow, share / bytes_per_worker);
    }

    static void afford(Flow& flow, std::size_t workers) {
        flow.affordable_workers = std::clamp<std::size_t>(workers, 1, flow.affordable_workers);
    }

    void end(Flow flow) {
        const double room =
            static_cast<double>(query_.workspace) / (settings_.force_parallel ? 1 : kBatchPartOfWorkspace);
        afford(flow, static_cast<std::size_t>(room / flow.batch_bytes));
        Pipeline& pipeline = query_.pipelines[flow.pipeline];
        pipeline.affordable_workers = is_for_each_row_ ? 1 : flow.affordable_workers;
        pipeline.bytes_per_worker =
            settings_.force_parallel ? 1 : std::max(kBytesWorthAWorker / flow.weight, 1.0);
        pipeline.workers = pipeline.workers_for(
            flow.source_bytes, std::min(pipeline.affordable_workers, settings_.most_workers()));
    }

    /// Whether the node's expressions must run on the calling thread, a row after another.
    bool is_pinned(const PhysicalPlan& node) {
        const auto pins = [&](const Expression& part) {
            if (part.as<Subquery>()) return has_pinned_part(subplan_of(part));
            const auto* call = part.as<Call>();
            return call && call->function->is_pinned();
        };
        bool found = has_serial_aggregate(node) ||
                     (node.as<physical::LookupJoin>() && has_pinned_part(node.inputs[1]));
        for_each_expression(
            node, [&](const Expression& expression) { found = found || any_part(expression, pins); });
        return found;
    }

    /// The same for a whole plan that a worker would start. Even opening a source may call the host.
    bool has_pinned_part(const PhysicalPlan& plan) {
        if (const auto* scan = plan.as<SharedScan>()) {
            std::optional<bool>& known = shared_is_pinned_[scan->index];
            if (!known) known = has_pinned_part(query_.shared[scan->index]);
            return *known;
        }
        if (const auto* scan = plan.as<SourceScan>(); scan && scan->source->may_call_host()) return true;
        return is_pinned(plan) || std::ranges::any_of(plan.inputs, [&](const PhysicalPlan& input) {
                   return has_pinned_part(input);
               });
    }

    PhysicalPlan& subplan_of(const Expression& subquery) {
        return query_.subplans.find(subquery.as<Subquery>()->plan.get())->second;
    }

    PhysicalQuery& query_;
    const QuerySettings& settings_;
    std::vector<std::optional<bool>> shared_is_pinned_;
    bool can_start_again_ = true;
    /// The plan at hand runs for each row of another, whose workers are the ones that count.
    bool is_for_each_row_ = false;
};

}  // namespace

void cut_into_pipelines(PhysicalQuery& query, Destination destination, const QuerySettings& settings) {
    PipelineCutter(query, settings).cut_query(destination);
}

}  // namespace sortie::engine
