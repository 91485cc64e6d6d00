#include "types/functions/table_functions.hpp"

#include <cmath>
#include <numeric>

#include <atomic>
#include <mutex>

#include "types/array_value.hpp"
#include "types/calendar.hpp"
#include "types/failure.hpp"

namespace sortie::engine {
namespace {

constexpr double kSeriesBytesPerRow = 32;  // a row that is all the work above it, and none of its own

class GeneratedStream final : public RowStream {
public:
    /// What the streams of one pass have in common.
    struct Pass {
        Generator generate;
        std::optional<double> rows;
        Type type;
        std::vector<std::size_t> wanted;
        Context& context;
        bool is_shared = false;

        std::mutex mutex = {};
        std::size_t morsels = 0;
        bool has_ended = false;
        std::atomic<std::size_t> rows_taken = 0;
    };

    explicit GeneratedStream(std::shared_ptr<Pass> pass)
        : pass_(std::move(pass)), unwanted_(pass_->type, pass_->context) {}

    std::unique_ptr<RowStream> share() override {
        pass_->is_shared = true;
        return std::make_unique<GeneratedStream>(pass_);
    }

    std::optional<std::size_t> take_morsel(std::size_t rows) override {
        const std::lock_guard lock(pass_->mutex);
        if (std::exchange(pass_->has_ended, true)) return {};
        generate_ = pass_->generate;
        position_ = pass_->rows_taken;
        end_ = pass_->is_shared ? position_ + rows : SIZE_MAX;
        try {
            pass_->has_ended = !pass_->is_shared || pass_->generate(nullptr, 0, rows) < rows;
        } catch (const Error&) {
            // This morsel's own generator will meet it again.
        }
        if (pass_->is_shared) pass_->rows_taken = end_;
        return pass_->morsels++;
    }

    std::size_t next(std::span<Vector> columns) override {
        const std::vector<std::size_t>& wanted = pass_->wanted;
        Vector& values = !wanted.empty() && wanted.front() == 0 ? columns.front() : unwanted_;
        const std::size_t most = std::min(end_ - position_, kBatchRows);
        values.reset(most);
        const std::size_t count = generate_(&values, 0, most);
        if (!wanted.empty() && wanted.back() == 1) {
            columns.back().reset(count);
            std::iota(columns.back().data<Int>(), columns.back().data<Int>() + count,
                      static_cast<Int>(position_) + 1);
        }
        position_ += count;
        return count;
    }

    std::optional<double> progress() const override {
        const std::optional<double> rows = pass_->rows;
        return rows > 0 ? std::optional(std::min(static_cast<double>(position_) / *rows, 1.0)) : std::nullopt;
    }

private:
    std::shared_ptr<Pass> pass_;
    Generator generate_;
    std::size_t position_ = 0;
    std::size_t end_ = 0;
    Vector unwanted_;
};

bool has_null(std::span<const Value> args) {
    return std::ranges::any_of(args, [](const Value& arg) { return is_null(arg); });
}

class Series final : public TableFunction {
public:
    Series(Type type, bool ordinality, TimeZone zone)
        : TableFunction(type, ordinality), zone_(std::move(zone)) {}

    std::string name() const override { return "generate_series"; }

    std::optional<double> estimate_rows(std::span<const Value> args) const override {
        if (has_null(args) || step_of(args) == 0) return {};
        const double steps = (size_of(args[1]) - size_of(args[0])) / step_of(args);
        return std::isfinite(steps) ? std::optional(std::max(std::floor(steps) + 1, 0.0)) : std::nullopt;
    }

    std::optional<double> divisible_bytes(std::span<const Value> args) const override {
        return estimate_rows(args).value_or(0) * kSeriesBytesPerRow;
    }

    std::vector<OrderKey> order(std::span<const Value> args) const override {
        if (args.size() >= 3) {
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
    static double step_of(std::span<const Value> args) { return args.size() >= 3 ? size_of(args[2]) : 1; }

    /// `advance` moves a value by one step, and returns false if there is no such value.
    template <class T, class Advance>
    static Generator stepping(std::span<const Value> args, Advance advance) {
        return [next = std::get<T>(args[0]), last = std::get<T>(args[1]), rising = step_of(args) > 0,
                more = true, advance](Vector* out, std::size_t first_row, std::size_t most) mutable {
            std::size_t count = 0;
            for (; count < most && more && (rising ? compare(next, last) <= 0 : compare(next, last) >= 0);
                 more = advance(next)) {
                if (out != nullptr) out->data<T>()[first_row + count] = next;
                ++count;
            }
            return count;
        };
    }

    static Generator counting(Int first, Int last, Int step) {
        const Int128 steps = (Int128{last} - first) / step;
        const Int128 count = first != last && (last > first) != (step > 0) ? 0 : steps + 1;
        return [next = static_cast<std::uint64_t>(first), step = static_cast<std::uint64_t>(step),
                left = count](Vector* out, std::size_t first_row, std::size_t most) mutable {
            const auto made = static_cast<std::size_t>(std::min<Int128>(left, most));
            Int* values = out == nullptr ? nullptr : out->data<Int>() + first_row;
            for (std::size_t i = 0; values != nullptr && i < made; ++i)
                values[i] = static_cast<Int>(next + i * step);
            next += made * step;
            left -= made;
            return made;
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
        if (is_datetime(type_)) {
            return stepping<Int>(args,
                                 [step = std::get<Interval>(args[2]),
                                  zone = args.size() == 4 ? TimeZone::named(std::get<std::string>(args[3]))
                                                          : zone_](Int& value) {
                                     const Int before = std::exchange(value, zone.add(value, step));
                                     return value != before;
                                 });
        }
        return counting(std::get<Int>(args[0]), std::get<Int>(args[1]),
                        args.size() == 3 ? std::get<Int>(args[2]) : 1);
    }

    TimeZone zone_;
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
        return [array, reader = ArrayReader(type_.id, *array)](Vector* out, std::size_t first_row,
                                                               std::size_t most) mutable {
            std::size_t count = 0;
            while (count < most && reader.next()) reader.copy_to(*out, first_row + count++);
            return count;
        };
    }
};

}  // namespace

std::vector<RowSource::Column> TableFunction::columns() const {
    std::vector<Column> all{{name(), type_}};
    if (ordinality_) all.push_back({"ordinality", TypeId::kBigint});
    return all;
}

Generator TableFunction::call(std::span<const Value> args) const {
    return has_null(args) ? [](Vector*, std::size_t, std::size_t) { return std::size_t{0}; }
                          : generator(args);
}

std::unique_ptr<RowStream> TableFunction::open(std::span<const Value> args,
                                               std::span<const std::size_t> wanted, Context& context) const {
    return std::make_unique<GeneratedStream>(std::shared_ptr<GeneratedStream::Pass>(new GeneratedStream::Pass{
        call(args), estimate_rows(args), type_, {wanted.begin(), wanted.end()}, context}));
}

std::span<const Signature> table_function_signatures(std::string_view name) {
    using enum TypeId;
    static constexpr Type kArguments[][3] = {{kInteger, kInteger, kInteger},
                                             {kBigint, kBigint, kBigint},
                                             {kNumeric, kNumeric, kNumeric},
                                             {kTimestamp, kTimestamp, kInterval},
                                             {kTimestamptz, kTimestamptz, kInterval}};
    static constexpr Type kWithZone[] = {kTimestamptz, kTimestamptz, kInterval, kText};
    static constexpr Signature kSeries[] = {
        {kWithZone, kTimestamptz},     {{kArguments[0], 2}, kInteger}, {kArguments[0], kInteger},
        {{kArguments[1], 2}, kBigint}, {kArguments[1], kBigint},       {{kArguments[2], 2}, kNumeric},
        {kArguments[2], kNumeric},     {kArguments[3], kTimestamp},    {kArguments[4], kTimestamptz}};
    static constexpr Signature kUnnest[] = {{{&kAnyArray, 1}, kAnyElement}};
    if (name == "generate_series") return kSeries;
    if (name == "unnest") return kUnnest;
    return {};
}

std::shared_ptr<const TableFunction> make_table_function(std::string_view name, Type column, bool ordinality,
                                                         const TimeZone& zone) {
    if (name == "unnest") return std::make_shared<Unnest>(column, ordinality);
    return std::make_shared<Series>(column, ordinality, column.is(TypeId::kTimestamptz) ? zone : TimeZone());
}

}  // namespace sortie::engine
