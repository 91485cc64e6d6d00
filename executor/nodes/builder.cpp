#include "executor/nodes/builder.hpp"

#include "executor/pipeline/measured.hpp"
#include "planner/physical/memory_shares.hpp"
#include "planner/physical/node_traits.hpp"

namespace sortie::engine {
namespace {

struct NoRows final : Operator {
    Batch* next() override { return nullptr; }
};

}  // namespace

struct Builder::NodeBuilder {
    Builder& builder;
    const Site& site;
    SortBound bound;
    const ScanHints& hints;

    StagePtr input(std::size_t which = 0, SortBound passed = {}) const {
        return builder.build(site.plan.inputs[which], site.environment, passed, hints);
    }

    /// The first input, with these hints too.
    StagePtr hinted_input(ScanHints more) const {
        more.insert(more.end(), hints.begin(), hints.end());
        return builder.build(site.plan.inputs[0], site.environment, {}, more);
    }

    std::vector<ScannedColumn> sources_of(ColumnId column, bool may_pass_groups) const {
        return trace_to_sources(site.plan.inputs[0], column, may_pass_groups);
    }

    /// For a sort that wants only the first rows, of all or of each group.
    ScanHints best_rows_first(const physical::AnySort& sort) const {
        if (!sort.group_limit && !(sort.expected_bound && bound.rows)) return {};
        const SortKey key = sort.keys[sort.group_limit ? sort.group_limit->keys : 0];
        ScanHints more;
        for (const ScannedColumn& source : sources_of(key.column, false)) {
            if (source.has_groups) more.push_back({.column = source, .best_first = key.direction});
        }
        return more;
    }

    StagePtr operator()(const physical::HeapScan& scan) const {
        return make_seq_scan(site, builder.snapshot_of(scan), hints, builder.progress_);
    }
    StagePtr operator()(const physical::IndexScan& scan) const {
        return make_index_scan(site, builder.snapshot_of(scan), builder.progress_);
    }
    StagePtr operator()(const SourceScan&) const { return make_source_scan(site, builder.progress_); }
    StagePtr operator()(const Values&) const { return make_values(site); }
    StagePtr operator()(const Filter&) const { return make_filter(site, input()); }
    StagePtr operator()(const Project&) const { return make_project(site, input(0, bound)); }
    StagePtr operator()(const Window&) const { return make_window(site, input()); }
    StagePtr operator()(const physical::DividedWindow&) const { return make_divided_window(site, input()); }
    StagePtr operator()(const WorkTableScan&) const { return make_work_table_scan(site); }
    StagePtr operator()(const ProjectSet&) const { return make_project_set(site, input()); }
    StagePtr operator()(const Lateral&) const { return make_lookup_join(site, input()); }
    StagePtr operator()(const Unique&) const { return make_unique(site, input()); }
    StagePtr operator()(const physical::LookupJoin&) const { return make_lookup_join(site, input()); }
    StagePtr operator()(const physical::HashAggregate&) const { return make_hash_aggregate(site, input()); }
    StagePtr operator()(const physical::SortedAggregate&) const {
        return make_sorted_aggregate(site, input());
    }
    StagePtr operator()(const physical::PlainAggregate&) const { return make_plain_aggregate(site, input()); }
    StagePtr operator()(const physical::IncrementalSort&) const {
        return make_incremental_sort(site, bound, input());
    }

    StagePtr operator()(const physical::HashJoin& join) const {
        ScanHints more;
        std::vector<std::shared_ptr<KeyFilter>> filters;
        for (const JoinKey& key : drops_unmatched_left(join.kind) && !join.is_kept
                                      ? std::span(join.keys)
                                      : std::span<const JoinKey>()) {
            std::vector<ScannedColumn> sources = sources_of(*plain_column(key.left), true);
            // One key's filter may spare the join itself the hashing of the others.
            for (ScannedColumn& source : sources) source.has_work_above |= join.keys.size() > 1;
            const auto& filter = filters.emplace_back(
                sources.empty() ? nullptr
                                : std::make_shared<KeyFilter>(key, sources, site.workspace.context));
            for (const ScannedColumn& source : sources)
                more.push_back({source, source.has_groups ? filter->bounds() : nullptr,
                                source.has_work_above ? filter : nullptr});
        }
        StagePtr left = hinted_input(std::move(more));
        return make_hash_join(site, std::move(left), input(1), std::move(filters));
    }

    StagePtr operator()(const physical::SweepJoin& join) const {
        const auto left = [&builder = builder, &environment = site.environment, &join,
                           &plan = site.plan.inputs[0]](bool is_sorted) {
            return builder.build(join.may_skip_sort && !is_sorted ? plan.inputs[0] : plan, environment);
        };
        return make_sweep_join(site, left, input(1));
    }

    StagePtr operator()(const RecursiveUnion&) const {
        return make_recursive_union(
            site, [&builder = builder](const PhysicalPlan& input, Environment& environment) {
                return builder.build(input, environment);
            });
    }

    StagePtr operator()(const physical::FullSort& sort) const {
        const auto [column, direction] = sort.keys.front();
        ScanHints more = best_rows_first(sort);
        std::shared_ptr<LearnedBounds> threshold;
        for (const ScannedColumn& source :
             bound.rows ? sources_of(column, false) : std::vector<ScannedColumn>()) {
            if (!source.has_groups) continue;
            if (!threshold)
                threshold = std::make_shared<LearnedBounds>(builder.query_.columns[column].type,
                                                            direction.nulls_first);
            more.push_back({source, threshold});
        }
        return make_full_sort(site, bound, make_group_limit(site, hinted_input(std::move(more))),
                              std::move(threshold), builder.progress_);
    }

    StagePtr operator()(const physical::GroupedSort& sort) const {
        return make_grouped_sort(site, make_group_limit(site, hinted_input(best_rows_first(sort))),
                                 builder.progress_);
    }

    StagePtr operator()(const physical::Gather& gather) const {
        auto rows = std::make_unique<Gather>(input(0, bound), site.plan.output, gather.keeps_order,
                                             site.environment, site.workspace.workers);
        if (bound.rows) rows->expect_to_stop_after(*bound.rows);
        return make_stream(std::move(rows));
    }

    StagePtr operator()(const Limit& limit) const {
        const RowLimit rows = evaluate_limit(limit, site.environment);
        // The sinks below would run before the limit was asked for its first row.
        if (rows.count == 0) return make_stream(std::make_unique<NoRows>());
        SortBound wanted{.with_ties = !limit.ties.empty()};
        if (rows.count) wanted.rows = rows.offset + *rows.count;
        if (!is_applied_limit(site.plan)) return make_limit(site, rows, input(0, wanted));
        wanted.offset = rows.offset;
        return input(0, wanted);
    }

    StagePtr operator()(const Append&) const {
        return make_append(
            site, [&builder = builder, &environment = site.environment, hints = hints](
                      const PhysicalPlan& input) { return builder.build(input, environment, {}, hints); });
    }

    StagePtr operator()(const SharedScan& scan) const {
        return make_shared_scan(
            site, positions_of(builder.query_.shared[scan.index].output, scan.columns),
            [&builder = builder, &environment = site.environment, &scan]() -> const auto& {
                return builder.shared_rows(scan.index, environment);
            });
    }
};

Builder::Builder(const PhysicalQuery& query, const Resources& resources, const Workspace& workspace,
                 std::size_t room, Measurements* measurements)
    : query_(query),
      snapshot_(resources.snapshot),
      temporary_(resources.temporary),
      workspace_(workspace),
      room_(std::min(room, query.workspace)),
      measurements_(measurements),
      progress_(query, resources.progress) {
    for (const PhysicalPlan& shared : query.shared) {
        shared_.push_back(std::make_unique<SharedRows>(query.columns.types_of(shared.output),
                                                       share_of(room_, query.crowd, workspace.settings),
                                                       workspace));
    }
}

StagePtr Builder::build(const PhysicalPlan& plan, Environment& environment, SortBound bound,
                        const ScanHints& hints) {
    const Site site = site_of(plan, environment);
    StagePtr stage = std::visit(NodeBuilder{*this, site, bound, hints}, plan.node);
    if (plan.inputs.empty() && !hints.empty()) stage = make_key_filter(site, hints, std::move(stage));
    if (measurements_ == nullptr) return stage;
    return make_measured(std::move(stage), plan, site.output_types(), *measurements_);
}

Site Builder::site_of(const PhysicalPlan& plan, Environment& environment) const {
    const Pipeline& pipeline = query_.pipelines[plan.pipeline];
    std::size_t share = plan.share;
    std::size_t workers = pipeline.affordable_workers;
    const std::size_t room = room_ / environment.copies;
    if (room < query_.workspace) {
        share = share_of(room, plan.crowd, workspace_.settings);
        workers = static_cast<std::size_t>(static_cast<double>(workers) * static_cast<double>(room) /
                                           static_cast<double>(query_.workspace));
    }
    return {
        plan,
        environment,
        workspace_,
        pipeline,
        share,
        std::clamp<std::size_t>(workers, 1, workspace_.settings.most_workers()),
        plan.filling_crowd < plan.crowd ? share_of(room, plan.filling_crowd, workspace_.settings) : share};
}

OperatorPtr Builder::open(const PhysicalPlan& gather, Environment& environment) {
    return std::make_unique<Gather>(build(gather.inputs[0], environment), gather.output,
                                    gather.as<physical::Gather>()->keeps_order, environment,
                                    workspace_.workers);
}

const PhysicalPlan& Builder::plan_of(const Subquery& subquery) const {
    return query_.subplans.find(subquery.plan.get())->second;
}

const PartitionedRows& Builder::shared_rows(std::size_t index, const Environment& reader) {
    Environment environment = reader.outermost();
    return shared_[index]->get([&] { return build(query_.shared[index], environment); }, environment);
}

}  // namespace sortie::engine
