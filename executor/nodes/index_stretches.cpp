#include "executor/nodes/index_stretches.hpp"

#include "executor/expr/evaluator.hpp"
#include "storage/catalog/table.hpp"

namespace sortie::engine {
namespace {

// Worth a thread's waking, yet its result fits a Gather's buffer.
constexpr std::size_t kPagesPerStretch = 192;

}  // namespace

IndexStretches::IndexStretches(const Plan& plan, Runtime& runtime)
    : node_(*plan.as<Scan>()), runtime_(runtime) {
    const auto evaluate_bound = [&](const std::optional<IndexAccess::Bound>& bound) {
        return bound ? std::optional<IndexRange::Bound>(
                           {evaluate_once(bound->value, runtime), bound->inclusive})
                     : std::nullopt;
    };
    const IndexAccess& access = *node_.access;
    equal_ = evaluate_each(access.equal, runtime);
    range_ = {equal_, evaluate_bound(access.lower), evaluate_bound(access.upper), access.backward};
}

std::shared_ptr<IndexScan> IndexStretches::open() const {
    auto scan = std::make_shared<IndexScan>(runtime_.snapshot, *node_.table, *node_.access->index,
                                            runtime_.context, node_.with_row_id, WantedFields(node_.fields));
    scan->seek(range_);
    return scan;
}

bool IndexStretches::advance(IndexScan& scan) {
    if (scout_ && !range_.through) return false;
    if (!scout_) scout_ = open();
    range_.after = std::exchange(range_.through, std::nullopt);
    scout_->seek(range_);
    const Table& table = *node_.table;
    scout_->skip(kPagesPerStretch * table.rows / table.pages);
    if (const ScannedRows found = scout_->next(); !found.rows.empty()) {
        const Field& field = table.layout.fields()[node_.access->index->keys[equal_.size()].column];
        Vector key(field.type, runtime_.context);
        field.decode(found.rows.first(1), key);
        range_.through = key.get(0);
    }
    scan.seek(range_);
    return true;
}

}  // namespace sortie::engine
