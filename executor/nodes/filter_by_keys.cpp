// Drops the rows of a source that the joins above it have no key for.
#include "executor/nodes/stages.hpp"

namespace sortie::engine {
namespace {

class KeyFilterOperator final : public Operator {
public:
    KeyFilterOperator(const Site& site, const ScanHints& hints, OperatorPtr input)
        : input_(std::move(input)), output_(site.output_types(), site.workspace.context) {
        for (const ScanHint& hint : hints) tests_.push_back({hint});
    }

    Batch* next() override {
        return next_chosen([&] { return input_->next(); }, [&](Batch& batch) { return choose(batch); },
                           output_);
    }

private:
    struct Test {
        ScanHint hint;
        /// How many more batches it sits out.
        std::size_t rest = 0;
    };

    Selection choose(Batch& batch) {
        // A test that drops little costs more than it saves. Later rows may differ, so it is tried again.
        constexpr std::size_t kBatchesOfRest = 31;
        Selection rows = all_rows(batch.size());
        for (auto& [hint, rest] : tests_) {
            if (rest > 0 || rows.empty()) {
                rest -= rest > 0;
                continue;
            }
            const std::size_t tested = rows.size();
            rows = hint.keys->keep(batch, hint.column.position, rows, kept_.data());
            if (rows.size() > tested / 2 && !hint.column.is_grouped_above) rest = kBatchesOfRest;
        }
        return rows;
    }

    OperatorPtr input_;
    std::vector<Test> tests_;
    std::array<RowIndex, kBatchRows> kept_;
    Batch output_;
};

}  // namespace

StagePtr make_key_filter(const Site& site, const ScanHints& hints, StagePtr source) {
    ScanHints own;
    std::ranges::copy_if(hints, std::back_inserter(own),
                         [&](const ScanHint& hint) { return hint.column.source == &site.plan && hint.keys; });
    if (own.empty()) return source;
    return make_step(std::move(source), [site, own](OperatorPtr rows, const Worker&) -> OperatorPtr {
        ScanHints known;
        std::ranges::copy_if(own, std::back_inserter(known),
                             [](const ScanHint& hint) { return hint.keys->knows_anything(); });
        return known.empty() ? std::move(rows)
                             : std::make_unique<KeyFilterOperator>(site, known, std::move(rows));
    });
}

}  // namespace sortie::engine
