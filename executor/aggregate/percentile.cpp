#include "executor/aggregate/percentile.hpp"

#include "types/arena_copy.hpp"
#include "types/array_value.hpp"

namespace sortie::engine {

void Percentile::start(const Value& fractions, std::size_t count) {
    places_.clear();
    ranks_.clear();
    values_.clear();
    is_null_ = is_null(fractions) || count == 0;
    if (const auto* array = std::get_if<std::string>(&fractions)) {
        for (ArrayReader elements(TypeId::kDouble, *array); !is_null_ && elements.next();) {
            if (elements.is_null()) {
                places_.emplace_back();
            } else {
                want(elements.get<double>(), count);
            }
        }
    } else if (!is_null(fractions)) {
        want(std::get<double>(fractions), count);
    }
    lone_weight_.reset();
    if (!is_null_ && call_.result == Type(TypeId::kDouble))
        lone_weight_ = *places_[0] - std::floor(*places_[0]);
    std::ranges::sort(ranks_);
    ranks_.erase(std::ranges::unique(ranks_).begin(), ranks_.end());
}

void Percentile::want(double fraction, std::size_t count) {
    if (std::isnan(fraction) || fraction < 0 || fraction > 1) {
        fail(sqlstate::kNumericValueOutOfRange, "percentile value {:g} is not between 0 and 1", fraction);
    }
    if (count == 0) return;
    const double place = call_.kind == AggregateKind::kPercentileCont
                             ? fraction * static_cast<double>(count - 1)
                             : std::max(std::ceil(fraction * static_cast<double>(count)) - 1, 0.0);
    places_.emplace_back(place);
    ranks_.push_back(static_cast<std::size_t>(place));
    ranks_.push_back(static_cast<std::size_t>(std::ceil(place)));
}

void Percentile::observe(const Vector& values, RowRange positions) {
    while (values_.size() < ranks_.size() && ranks_[values_.size()] < positions.end)
        values_.push_back(values.get(ranks_[values_.size()] - positions.begin));
}

Value Percentile::value_at(double place) const {
    const auto below = values_.begin() +
                       (std::ranges::lower_bound(ranks_, static_cast<std::size_t>(place)) - ranks_.begin());
    const double weight = place - std::floor(place);
    if (weight == 0) return *below;
    if (const auto* low = std::get_if<Interval>(&*below)) {
        return add(*low, multiply(subtract(std::get<Interval>(below[1]), *low), weight));
    }
    return between(std::get<double>(*below), std::get<double>(below[1]), weight);
}

void Percentile::finish(Vector& out, std::size_t row, GenerationContext& arena) const {
    if (is_null_) return out.set_null(row);
    if (!call_.fraction->type.is_array) return set_copy(out, row, value_at(*places_[0]), arena);
    std::pmr::string array(&arena);
    for (const std::optional<double>& place : places_)
        append_value_element(array, place ? value_at(*place) : Value());
    out.data<std::string_view>()[row] = copy_to(arena, array);
}

}  // namespace sortie::engine
