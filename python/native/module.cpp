// The extension sortie._native. sortie/_native.pyi describes it.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/unique_ptr.h>
#include <nanobind/stl/vector.h>

#include "capsules.hpp"
#include "execute_many.hpp"
#include "host_objects.hpp"
#include "rows.hpp"

namespace sortie::python {
namespace {

using namespace nb::literals;

void open_database(Database* place, const std::filesystem::path& path, bool read_only, bool file_access,
                   std::map<std::string, std::string> settings) {
    const WithoutGil released;
    new (place)
        Database(path, {.read_only = read_only, .file_access = file_access, .settings = std::move(settings)});
}

std::vector<std::string_view> split_script(std::string_view sql) {
    std::vector<std::string_view> statements;
    while (!sql.empty()) {
        statements.push_back(sql.substr(0, first_statement_length(sql).value_or(sql.size())));
        sql.remove_prefix(statements.back().size());
    }
    return statements;
}

void bind_descriptions(nb::module_& module) {
    nb::class_<Column>(module, "Column")
        .def_ro("name", &Column::name)
        .def_ro("type_name", &Column::type_name)
        .def_prop_ro("type", [](const Column& column) { return static_cast<int>(column.type); });
    nb::class_<TableInfo>(module, "Table")
        .def_ro("name", &TableInfo::name)
        .def_ro("view_query", &TableInfo::view_query)
        .def_ro("columns", &TableInfo::columns);
    nb::class_<Signature>(module, "Signature")
        .def("__init__", [](Signature* place, std::vector<Column> parameters, std::vector<bool> takes_null,
                            const Column& result) {
            new (place) Signature{std::move(parameters), std::move(takes_null), result.type};
        });
    nb::enum_<ArrowTypes>(module, "ArrowTypes")
        .value("NUMBERS", ArrowTypes::kNumbers)
        .value("FLOATS", ArrowTypes::kFloats);
}

void bind_session(nb::module_& module) {
    using Turn = Session::Turn;
    nb::class_<Session>(module, "Session")
        .def(nb::init<nb::object, nb::handle>())
        .def("close", &Session::close)
        .def("database", &Session::database)
        .def("__enter__", &Session::lock)
        .def("__exit__", [](Session& session, const nb::args&) { session.unlock(); })
        .def("cancel", &Session::cancel)
        .def("on_progress", &Session::on_progress, "handler"_a.none())
        .def("run", &Rows::run)
        .def("run_many", &execute_many, "sql"_a, "rows"_a, "table"_a.none())
        .def("create_function", &create_function)
        .def("create_aggregate", &create_aggregate)
        .def("create_source", &create_source, "name"_a, "open"_a, "rows"_a.none())
        .def("drop_source", &drop_source)
        .def("in_transaction", [](Session& session) { return Turn(session).connection().in_transaction(); })
        .def("tables", [](Session& session) { return Turn(session).connection().tables(); })
        .def("require_partitionable", [](Session& session, std::string_view sql, std::string_view source,
                                         const std::vector<std::string>& keys) {
            Turn(session).connection().require_partitionable(sql, source, keys);
        });
}

void bind_rows(nb::module_& module) {
    // Its attribute `callbacks` keeps alive what its statement may yet call, where the collector can see it.
    nb::class_<Rows>(module, "Rows", nb::dynamic_attr(), nb::is_weak_referenceable())
        .def_prop_ro("columns", &Rows::columns, nb::rv_policy::copy)
        .def_prop_ro("returns_rows", &Rows::returns_rows)
        .def_prop_ro("command_tag", &Rows::command_tag)
        .def_prop_ro("has_ended", &Rows::has_ended)
        .def("fetch_one", &Rows::fetch_one)
        .def("fetch", &Rows::fetch)
        .def("fetch_arrow", &Rows::fetch_arrow)
        .def("arrow_schema", &Rows::arrow_schema)
        .def("peek", &Rows::peek)
        .def("finish", &Rows::finish)
        .def("close", &Rows::close);
}

void bind(nb::module_& module) {
    // Daemon threads keep their objects past the exit, through no fault of the user's.
    nb::set_leak_warnings(false);
    watch_interpreter();
    translate_errors();
    prepare_values();
    nb::module_::import_("atexit").attr("register")(
        nb::cpp_function([] { end_visits(Session::cancel_all); }));

    bind_descriptions(module);
    nb::class_<Database>(module, "Database", nb::is_weak_referenceable()).def("__init__", &open_database);
    bind_rows(module);
    bind_session(module);
    module.def("version", &version);
    module.def("split_script", &split_script);
    module.def("make_arrow_stream", &make_arrow_stream);
}

}  // namespace
}  // namespace sortie::python

NB_MODULE(_native, module) { sortie::python::bind(module); }  // NOLINT(performance-unnecessary-value-param)
