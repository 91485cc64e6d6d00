#include "executor/aggregate/decimal_sum.hpp"

namespace sortie::engine::states {

DecimalSum::~DecimalSum() {
    if (!is_narrow()) std::pmr::polymorphic_allocator<>(rest_->memory).delete_object(rest_);
}

NumericSum& DecimalSum::rest() {
    if (is_narrow()) rest_ = std::pmr::polymorphic_allocator<>(memory_).new_object<Rest>(Rest{memory_});
    tally_ |= kHasRest;
    return rest_->sum;
}

void DecimalSum::start_word(NarrowNumeric value) {
    // Even a zero counts if its scale is the larger.
    if (word_ != 0 || scale() > value.scale) rest().add(word());
    word_ = value.coefficient;
    tally_ = tally_ - scale() + value.scale;
}

void DecimalSum::add_total(std::uint64_t values, Numeric total) {
    if (total.is_narrow())
        return add_total(values, NarrowNumeric{static_cast<std::int64_t>(total.coefficient), total.scale});
    tally_ += values * kOneValue;
    rest().add(total);
}

void DecimalSum::add_total(std::uint64_t values, const NumericSum& total) {
    if (total.is_narrow()) return add_total(values, total.as_narrow());
    tally_ += values * kOneValue;
    rest().combine(total);
}

void DecimalSum::combine(const DecimalSum& later, Signature) {
    if (later.count() == 0) return;
    later.is_narrow() ? add_total(later.count(), later.word()) : add_total(later.count(), later.total());
}

NumericSum DecimalSum::total() const {
    NumericSum sum = is_narrow() ? NumericSum() : rest_->sum;
    sum.add(word());
    return sum;
}

std::optional<Numeric> DecimalSum::result(Signature call) const {
    if (count() == 0) return {};
    if (call.kind != AggregateKind::kSum) return total().average(static_cast<std::int64_t>(count()));
    return is_narrow() ? Numeric{word_, scale()} : total().sum();
}

}  // namespace sortie::engine::states
