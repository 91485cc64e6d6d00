#include "types/functions/table_functions.hpp"

#include <cmath>
#include <functional>
#include <numeric>

#include "types/array_value.hpp"
#include "types/calendar.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

/// Fills a vector with the next values, and returns how many.
using Generator = std::function<std::size_t(Vector&)>;

class GeneratedStream final : public RowStream {
public:
    GeneratedStream(Generator generate, std::optional<double> rows, Type type,
                    std::span<const std::size_t> wanted, Context& context)
        : generate_(std::move(generate)),
          rows_(rows),
          wanted_(wanted.begin(), wanted.end()),
          unwanted_(type, context) {}

    std::size_t next(std::span<Vector> columns) override {
        Vector& values = !wanted_.empty() && wanted_.front() == 0 ? columns.front() : unwanted_;
        values.reset(kBatchRows);
        const std::size_t count = generate_(values);
        if (!wanted_.empty() && wanted_.back() == 1) {
            columns.back().reset(count);
            std::iota(columns.back().data<Int>(), columns.back().data<Int>() + count, produced_ + 1);
        }
        produced_ += static_cast<Int>(count);
        return count;
    }

    std::optional<double> progress() const override {
        return rows_ > 0 ? std::optional(std::min(static_cast<double>(produced_) / *rows_, 1.0))
                         : std::nullopt;
    }

private:
    Generator generate_;
    std::optional<double> rows_;
    std::vector<std::size_t> wanted_;
    Vector unwanted_;
    Int produced_ = 0;
};

class TableFunction : public RowSource {
public:
    TableFunction(Type type, bool ordinality) : type_(type), ordinality_(ordinality) {}

    std::vector<Column> columns() const override {
        std::vector<Column> all{{name(), type_}};
        if (ordinality_) all.push_back({"ordinality", TypeId::kBigint});
        return all;
    }

    std::unique_ptr<RowStream> open(std::span<const Value> args, std::span<const std::size_t> wanted,
                                    Context& context) const override {
        Generator generate = has_null(args) ? [](Vector&) { return std::size_t{0}; } : generator(args);
        return std::make_unique<GeneratedStream>(std::move(generate), estimate_rows(args), type_, wanted,
                                                 context);
    }

protected:
    static bool has_null(std::span<const Value> args) {
        return std::ranges::any_of(args, [](const Value& arg) { return is_null(arg); });
    }
    virtual Generator generator(std::span<const Value> args) const = 0;

    Type type_;

private:
    bool ordinality_;
};

class Series final : public TableFunction {
public:
    using TableFunction::TableFunction;

    std::string name() const override { return "generate_series"; }

    std::optional<double> estimate_rows(std::span<const Value> args) const override {
        if (has_null(args) || step_of(args) == 0) return {};
        const double steps = (size_of(args[1]) - size_of(args[0])) / step_of(args);
        return std::isfinite(steps) ? std::optional(std::max(std::floor(steps) + 1, 0.0)) : std::nullopt;
    }

    std::vector<OrderKey> order(std::span<const Value> args) const override {
        if (args.size() == 3) {
            // A step of "1 month -29 days" goes back and forth.
            const auto* step = std::get_if<Interval>(&args[2]);
            if (is_null(args[2]) ||
                (step != nullptr && step->months != 0 && (step->days != 0 || step->microseconds != 0)))
                return {};
        }
        const bool descending = step_of(args) < 0;
        return {{0, {descending, descending}}};
    }

private:
    static double size_of(const Value& value) {
        if (const auto* interval = std::get_if<Interval>(&value))
            return static_cast<double>(total_microseconds(*interval));
        if (const auto* numeric = std::get_if<Numeric>(&value)) return to_double(*numeric);
        return static_cast<double>(std::get<Int>(value));
    }
    static double step_of(std::span<const Value> args) { return args.size() == 3 ? size_of(args[2]) : 1; }

    /// `advance` moves a value by one step, and returns false if there is no such value.
    template <class T, class Advance>
    static Generator stepping(std::span<const Value> args, Advance advance) {
        return [next = std::get<T>(args[0]), last = std::get<T>(args[1]), rising = step_of(args) > 0,
                more = true, advance](Vector& out) mutable {
            std::size_t count = 0;
            for (;
                 count < kBatchRows && more && (rising ? compare(next, last) <= 0 : compare(next, last) >= 0);
                 more = advance(next)) {
                out.data<T>()[count++] = next;
            }
            return count;
        };
    }

    Generator generator(std::span<const Value> args) const override {
        if (step_of(args) == 0) fail(sqlstate::kInvalidParameterValue, "step size cannot equal zero");
        if (type_.id == TypeId::kNumeric) {
            if (!estimate_rows(args) || !std::isfinite(step_of(args))) {
                fail(sqlstate::kInvalidParameterValue, "start, stop and step must be finite");
            }
            const Numeric step = args.size() == 3 ? std::get<Numeric>(args[2]) : Numeric{1};
            return stepping<Numeric>(args, [step](Numeric& value) {
                value = add(value, step);
                return true;
            });
        }
        if (type_.id >= TypeId::kTimestamp) {
            return stepping<Int>(args, [step = std::get<Interval>(args[2])](Int& value) {
                const Int before = std::exchange(value, add_interval(value, step));
                return value != before;
            });
        }
        const Int step = args.size() == 3 ? std::get<Int>(args[2]) : 1;
        return stepping<Int>(args,
                             [step](Int& value) { return !__builtin_add_overflow(value, step, &value); });
    }
};

class Unnest final : public TableFunction {
public:
    using TableFunction::TableFunction;

    std::string name() const override { return "unnest"; }

    std::optional<double> estimate_rows(std::span<const Value> args) const override {
        if (has_null(args)) return {};
        return static_cast<double>(count_elements(type_.id, std::get<std::string>(args[0])));
    }

private:
    Generator generator(std::span<const Value> args) const override {
        const auto array = std::make_shared<const std::string>(std::get<std::string>(args[0]));
        return [array, reader = ArrayReader(type_.id, *array)](Vector& out) mutable {
            std::size_t count = 0;
            while (count < kBatchRows && reader.next()) reader.copy_to(out, count++);
            return count;
        };
    }
};

}  // namespace

std::span<const Signature> table_function_signatures(std::string_view name) {
    using enum TypeId;
    static constexpr Type kArguments[][3] = {{kInteger, kInteger, kInteger},
                                             {kBigint, kBigint, kBigint},
                                             {kNumeric, kNumeric, kNumeric},
                                             {kTimestamp, kTimestamp, kInterval},
                                             {kTimestamptz, kTimestamptz, kInterval}};
    static constexpr Signature kSeries[] = {{{kArguments[0], 2}, kInteger}, {kArguments[0], kInteger},
                                            {{kArguments[1], 2}, kBigint},  {kArguments[1], kBigint},
                                            {{kArguments[2], 2}, kNumeric}, {kArguments[2], kNumeric},
                                            {kArguments[3], kTimestamp},    {kArguments[4], kTimestamptz}};
    static constexpr Signature kUnnest[] = {{{&kAnyArray, 1}, kAnyElement}};
    if (name == "generate_series") return kSeries;
    if (name == "unnest") return kUnnest;
    return {};
}

std::shared_ptr<const RowSource> make_table_function(std::string_view name, Type column, bool ordinality) {
    if (name == "unnest") return std::make_shared<Unnest>(column, ordinality);
    return std::make_shared<Series>(column, ordinality);
}

}  // namespace sortie::engine
