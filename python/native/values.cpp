#include "values.hpp"

#include <datetime.h>
#include <nanobind/stl/string.h>

#include "errors.hpp"

namespace sortie::python {
namespace {

using namespace std::chrono;

constexpr Date kFirstDay = year(1) / January / 1;
constexpr Date kLastDay = year(9999) / December / 31;

// Of sortie._values. They are never released, since nothing may be after the interpreter's exit.
nb::handle adapt;
nb::handle parser_for;

std::string_view utf8_of(PyObject* text) {
    Py_ssize_t size = 0;
    const char* data = PyUnicode_AsUTF8AndSize(text, &size);
    if (data == nullptr) throw nb::python_error();
    return {data, static_cast<std::size_t>(size)};
}

/// Of a date or a naive datetime. isoformat() takes ten times as long.
nb::bytes calendar_text(PyObject* value) {
    std::array<char, sizeof "0000-00-00 00:00:00.000000"> text{};
    char* end = text.data();
    const auto put = [&](int number, int digits, char separator) {
        for (int at = digits; at-- > 0; number /= 10) end[at] = static_cast<char>('0' + number % 10);
        end += digits;
        *end++ = separator;
    };
    put(PyDateTime_GET_YEAR(value), 4, '-');
    put(PyDateTime_GET_MONTH(value), 2, '-');
    put(PyDateTime_GET_DAY(value), 2, ' ');
    if (PyDateTime_CheckExact(value)) {
        put(PyDateTime_DATE_GET_HOUR(value), 2, ':');
        put(PyDateTime_DATE_GET_MINUTE(value), 2, ':');
        put(PyDateTime_DATE_GET_SECOND(value), 2, '.');
        put(PyDateTime_DATE_GET_MICROSECOND(value), 6, ' ');
    }
    return nb::bytes(text.data(), static_cast<std::size_t>(end - 1 - text.data()));
}

/// Only exact types count: a subclass may mean something else, as pandas' NaT does.
std::optional<Argument> plain_argument(PyObject* value) {
    if (PyLong_CheckExact(value)) {
        int overflow = 0;
        const std::int64_t number = PyLong_AsLongLongAndOverflow(value, &overflow);
        return overflow == 0 ? std::optional(Argument(number)) : std::nullopt;
    }
    if (PyUnicode_CheckExact(value)) return Argument(utf8_of(value));
    if (PyFloat_CheckExact(value)) return Argument(PyFloat_AS_DOUBLE(value));
    if (value == Py_None) return Argument();
    if (PyBool_Check(value)) return Argument(value == Py_True);
    if (PyBytes_CheckExact(value)) {
        const auto size = static_cast<std::size_t>(PyBytes_GET_SIZE(value));
        return Argument(std::as_bytes(std::span(PyBytes_AS_STRING(value), size)));
    }
    return std::nullopt;
}

year_month_day within_calendar(Date date, const Row& row, std::size_t column) {
    if (date >= kFirstDay && date <= kLastDay) return date;
    throw Error(kDatetimeOverflow, row.get<std::string>(column) + " lies outside Python's years 1 to 9999",
                {}, "Cast it to text.");
}

nb::object make_date(const Row& row, std::size_t column) {
    Date date = row.get<Date>(column);
    if (date == Date::min() || date == Date::max()) date = std::clamp(date, kFirstDay, kLastDay);
    const year_month_day day = within_calendar(date, row, column);
    return checked(PyDate_FromDate(int(day.year()), int(unsigned(day.month())), int(unsigned(day.day()))));
}

nb::object make_datetime(const Row& row, std::size_t column, PyObject* zone) {
    Timestamp moment = row.get<Timestamp>(column);
    if (moment == Timestamp::min() || moment == Timestamp::max())
        moment = std::clamp<Timestamp>(moment, kFirstDay, kLastDay + days(1) - microseconds(1));
    const Date date = floor<days>(moment);
    const year_month_day day = within_calendar(date, row, column);
    const hh_mm_ss time(moment - date);
    return checked(PyDateTimeAPI->DateTime_FromDateAndTime(
        int(day.year()), int(unsigned(day.month())), int(unsigned(day.day())), int(time.hours().count()),
        int(time.minutes().count()), int(time.seconds().count()), int(time.subseconds().count()), zone,
        PyDateTimeAPI->DateTimeType));
}

nb::object make_timedelta(microseconds interval) {
    const microseconds rest = interval % days(1);
    return checked(
        PyDelta_FromDSU(int(interval / days(1)), int(rest / seconds(1)), int((rest % seconds(1)).count())));
}

}  // namespace

void prepare_values() {
    PyDateTime_IMPORT;
    if (PyDateTimeAPI == nullptr) throw nb::python_error();
    const nb::module_ values = nb::module_::import_("sortie._values");
    adapt = nb::getattr(values, "adapt").release();
    parser_for = nb::getattr(values, "parser_for").release();
}

void Arguments::add(nb::handle value) {
    lenders_.push_back(nb::borrow(value));
    keep(convert(value));
}

std::size_t Arguments::add_all(nb::handle sequence) {
    PyObject* given = sequence.ptr();
    if (PyUnicode_Check(given) || PyBytes_Check(given) || PyDict_Check(given) || !PySequence_Check(given)) {
        throw Error(
            kDatatypeMismatch,
            std::string("the values must be a sequence such as a list, not ") + Py_TYPE(given)->tp_name, {},
            "The first is $1, the second $2, and so on.");
    }
    // Another thread could change a list.
    const nb::tuple frozen(sequence);
    lenders_.push_back(frozen);
    for (const nb::handle value : frozen) keep(convert(value));
    return frozen.size();
}

void Arguments::keep(Argument value) {
    if (const auto* text = std::get_if<std::string_view>(&value.held())) bytes_ += text->size();
    if (const auto* bytes = std::get_if<Bytes>(&value.held())) bytes_ += bytes->size();
    values_.push_back(value);
}

void Arguments::clear() {
    bytes_ = 0;
    values_.clear();
    lenders_.clear();
}

Argument Arguments::convert(nb::handle value) {
    if (const std::optional<Argument> plain = plain_argument(value.ptr())) return *plain;
    // As text, because a Timestamp is an instant, and these mean a time in the session's zone.
    const bool is_date = PyDate_CheckExact(value.ptr());
    if (is_date ||
        (PyDateTime_CheckExact(value.ptr()) && PyDateTime_DATE_GET_TZINFO(value.ptr()) == Py_None)) {
        const nb::bytes text = calendar_text(value.ptr());
        lenders_.push_back(text);
        return TypedText{{text.c_str(), text.size()}, is_date ? SqlType::kDate : SqlType::kTimestamp};
    }

    const nb::handle adapted = lenders_.emplace_back(adapt(value));
    if (const std::optional<Argument> plain = plain_argument(adapted.ptr())) return *plain;

    return TypedText{utf8_of(adapted[0].ptr()), static_cast<SqlType>(nb::cast<int>(adapted[1])),
                     nb::cast<bool>(adapted[2])};
}

TupleMaker::TupleMaker(const std::vector<Column>& columns) {
    for (const Column& column : columns) {
        fields_.push_back({column.type, parser_for(static_cast<int>(column.type), column.type_name)});
        has_containers_ |= !fields_.back().parser.is_none();
    }
}

nb::object TupleMaker::operator()(const Row& row) const {
    nb::object tuple = checked(PyTuple_New(static_cast<Py_ssize_t>(fields_.size())));
    for (std::size_t i = 0; i < fields_.size(); ++i) {
        nb::object value = row.is_null(i) ? nb::none() : value_of(row, i, fields_[i]);
        PyTuple_SET_ITEM(tuple.ptr(), static_cast<Py_ssize_t>(i), value.release().ptr());
    }
    // It can be in no cycle. The collector would walk a million of them to find that out.
    if (!has_containers_) PyObject_GC_UnTrack(tuple.ptr());
    return tuple;
}

nb::object TupleMaker::value_of(const Row& row, std::size_t column, const Field& field) {
    using enum SqlType;
    switch (field.type) {
        case kBoolean: return nb::bool_(row.get<bool>(column));
        case kSmallint:
        case kInteger:
        case kBigint: return checked(PyLong_FromLongLong(row.get<std::int64_t>(column)));
        case kReal:
        case kDouble: return checked(PyFloat_FromDouble(row.get<double>(column)));
        case kDate: return make_date(row, column);
        case kTimestamp: return make_datetime(row, column, Py_None);
        case kTimestamptz: return make_datetime(row, column, PyDateTime_TimeZone_UTC);
        case kInterval: return make_timedelta(row.get<microseconds>(column));
        case kBytea: {
            const auto bytes = row.get<Bytes>(column);
            return nb::bytes(bytes.data(), bytes.size());
        }
        default: {
            const auto view = row.get<std::string_view>(column);
            const nb::object text =
                checked(PyUnicode_FromStringAndSize(view.data(), static_cast<Py_ssize_t>(view.size())));
            return field.parser.is_none() ? text : field.parser(text);
        }
    }
}

}  // namespace sortie::python
