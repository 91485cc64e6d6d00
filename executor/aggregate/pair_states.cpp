#include "executor/aggregate/pair_states.hpp"

namespace sortie::engine::states {
namespace {

std::string_view bytes_at(const Vector& column, std::size_t row) {
    return with_form(column.type().form(), [&]<class T>(T) {
        if constexpr (std::is_same_v<T, std::string_view>) {
            return column.data<T>()[row];
        } else {
            return std::string_view(reinterpret_cast<const char*>(column.data<T>() + row), sizeof(T));
        }
    });
}

template <class T>
T from_bytes(std::string_view bytes) {
    if constexpr (std::is_same_v<T, std::string_view>) {
        return bytes;
    } else {
        return load<T>(reinterpret_cast<const std::byte*>(bytes.data()));
    }
}

std::optional<double> statistic_of(const Regression& state, AggregateKind kind) {
    using enum AggregateKind;
    const double count = state.x.count;
    const double xx = state.x.squared_deviations;
    const double yy = state.y.squared_deviations;
    const double xy = state.deviation_products;
    if (count == 0) return {};
    switch (kind) {
        case kRegrAvgX: return state.x.sum / count;
        case kRegrAvgY: return state.y.sum / count;
        case kRegrSxx: return xx;
        case kRegrSyy: return yy;
        case kRegrSxy: return xy;
        case kCovarPop: return xy / count;
        case kCovarSamp: return count < 2 ? std::nullopt : std::optional(xy / (count - 1));
        default: break;
    }
    if (xx == 0) return {};  // the line is vertical
    if (kind == kRegrSlope) return xy / xx;
    if (kind == kRegrIntercept) return (state.y.sum - state.x.sum * xy / xx) / count;
    if (kind == kRegrR2) return yy == 0 ? 1 : xy * xy / (xx * yy);
    return yy == 0 ? std::nullopt : std::optional(xy / std::sqrt(xx * yy));
}

}  // namespace

void Regression::add_pair(std::span<const Vector* const> args, std::size_t row, Signature) {
    const double new_y = args[0]->data<double>()[row];
    const double new_x = args[1]->data<double>()[row];
    const double before = x.count;
    const auto gap_of = [](FloatVariance& spread, double value) {
        spread.sum = checked_float_of(spread.sum, value, spread.sum + value);
        if (!std::isfinite(spread.sum)) spread.squared_deviations = std::nan("");
        return value * ++spread.count - spread.sum;
    };
    const double x_gap = gap_of(x, new_x);
    const double y_gap = gap_of(y, new_y);
    if (!std::isfinite(x.sum) || !std::isfinite(y.sum)) deviation_products = std::nan("");
    if (before == 0) return;
    // PostgreSQL multiplies by this reciprocal here, and divides in a variance. The last digits show it.
    const double scale = 1 / (x.count * before);
    x.squared_deviations = checked_float(x.squared_deviations + x_gap * x_gap * scale, false, true);
    y.squared_deviations = checked_float(y.squared_deviations + y_gap * y_gap * scale, false, true);
    deviation_products = checked_float(deviation_products + x_gap * y_gap * scale, false, true);
}

void Regression::combine(const Regression& later, Signature call) {
    if (x.count > 0 && later.x.count > 0) {
        const double x_gap = x.sum / x.count - later.x.sum / later.x.count;
        const double y_gap = y.sum / y.count - later.y.sum / later.y.count;
        deviation_products += x.count * later.x.count * x_gap * y_gap / (x.count + later.x.count);
    }
    deviation_products = checked_float(deviation_products + later.deviation_products, false, true);
    x.combine(later.x, call);
    y.combine(later.y, call);
}

void Regression::set_result(Vector& out, std::size_t row, Signature call) const {
    if (call.kind == AggregateKind::kRegrCount) {
        out.data<std::int64_t>()[row] = static_cast<std::int64_t>(x.count);
    } else if (const std::optional<double> result = statistic_of(*this, call.kind)) {
        out.data<double>()[row] = *result;
    } else {
        out.set_null(row);
    }
}

void AtExtreme::add(std::string_view new_key, std::string_view new_value, Signature call) {
    if (found) {
        const int order = with_form(call.second_argument.form(), [&]<class T>(T) {
            return compare_as(call.second_argument, from_bytes<T>(new_key), from_bytes<T>(key));
        });
        if (call.kind == AggregateKind::kArgMax ? order <= 0 : order >= 0) return;
    }
    key = new_key;
    value = new_value;
    found = true;
}

void AtExtreme::add_pair(std::span<const Vector* const> args, std::size_t row, Signature call) {
    add(bytes_at(*args[1], row), bytes_at(*args[0], row), call);
}

void AtExtreme::set_result(Vector& out, std::size_t row, Signature call) const {
    if (!found) return out.set_null(row);
    with_form(call.argument.form(), [&]<class T>(T) { out.data<T>()[row] = from_bytes<T>(value); });
}

}  // namespace sortie::engine::states
