#include "planner/binder/information_schema.hpp"

#include "planner/binder/stored_text.hpp"
#include "planner/binder/table_design.hpp"
#include "types/array_value.hpp"
#include "types/failure.hpp"
#include "types/positions.hpp"

namespace sortie::engine {
namespace {

/// Rows that are made while binding. A name that starts with # is that of an integer column, and the others
/// are text.
class Listing final : public RowSource {
public:
    Listing(std::string name, std::string_view names, PlanningMeter& meter)
        : name_(std::move(name)), meter_(&meter) {
        for (std::size_t start = 0, end = 0; start < names.size(); start = end + 1) {
            end = std::min(names.find(' ', start), names.size());
            const bool is_number = names[start] == '#';
            columns_.push_back({std::string(names.substr(start + is_number, end - start - is_number)),
                                is_number ? TypeId::kInteger : TypeId::kText});
        }
        values_.resize(columns_.size());
    }

    /// Its first two columns are those of the catalog and the schema. An empty text is NULL.
    void add(bool is_temporary, std::initializer_list<Value> rest) {
        std::vector<Value> row{std::string("sortie"), std::string(is_temporary ? "pg_temp" : "public")};
        row.insert(row.end(), rest);
        for (std::size_t i = 0; i < row.size(); ++i) {
            const std::size_t before = values_[i].capacity();
            const auto* text = std::get_if<std::string>(&row[i]);
            append_value_element(values_[i], text != nullptr && text->empty() ? Value() : row[i]);
            meter_->charge(values_[i].capacity() - before);
        }
        ++rows_;
    }

    std::string name() const override { return name_; }
    std::vector<Column> columns() const override { return columns_; }
    std::optional<double> estimate_rows(std::span<const Value>) const override { return rows_; }
    bool may_call_host() const override { return false; }
    std::unique_ptr<RowStream> open(std::span<const Value>, std::span<const std::size_t> wanted,
                                    Context&) const override {
        auto stream = std::make_unique<Stream>();
        stream->left = rows_;
        for (const std::size_t column : wanted)
            stream->readers.emplace_back(columns_[column].type.id, values_[column]);
        return stream;
    }

private:
    struct Stream final : RowStream {
        std::size_t next(std::span<Vector> out) override {
            const std::size_t count = std::min(left, kBatchRows);
            for (std::size_t i = 0; i < out.size(); ++i) {
                out[i].reset(count);
                for (std::size_t row = 0; row < count && readers[i].next(); ++row)
                    readers[i].copy_to(out[i], row);
            }
            left -= count;
            return count;
        }

        std::vector<ArrayReader> readers;
        std::size_t left = 0;
    };

    std::string name_;
    /// Only while it is filled.
    PlanningMeter* meter_;
    std::vector<Column> columns_;
    /// Each column as an array.
    std::vector<std::pmr::string> values_;
    std::size_t rows_ = 0;
};

Value word(std::string_view text) { return std::string(text); }
Value yes_if(bool holds) { return word(holds ? "YES" : "NO"); }
Value number_if(bool has_one, auto number) {
    return has_one ? Value(static_cast<std::int64_t>(number)) : Value();
}

void list_columns(Listing& out, const auto& relation) {
    for (std::int64_t position = 0; const TableColumn& column : relation.columns) {
        position += column.role != ColumnRole::kComputed;
        if (!column.is_visible()) continue;
        const Type type = column.type;
        const bool is_exact = type.is(TypeId::kNumeric);
        const bool has_seconds = !type.is_array && traits_of(type.id).has_seconds;
        const std::string name =
            type.id == TypeId::kText && type.precision >= 0 ? "character varying" : type_name(type.id);
        const int bits = type.form() == Form::kInt  ? 8 * static_cast<int>(stored_width(type))
                         : type.id == TypeId::kReal ? 24
                                                    : 53;
        out.add(
            relation.is_temporary,
            {relation.name, column.name, position,
             column.identity == Identity::kNone ? column.default_sql : "", yes_if(!column.not_null),
             type.is_array ? "ARRAY" : name,
             number_if(is_string(type) && type.precision >= 0, type.precision),
             number_if(is_exact ? type.precision >= 0 : is_number(type), is_exact ? type.precision : bits),
             number_if(is_number(type), is_exact ? 10 : 2),
             number_if(is_integer(type) || (is_exact && type.precision >= 0), type.scale),
             number_if(has_seconds || type.is(TypeId::kDate), !has_seconds         ? 0
                                                              : type.precision < 0 ? 6
                                                                                   : type.precision),
             column.collation ? column.collation->name : "",
             (type.is_array ? "_" : "") + std::string(short_type_name(type)),
             yes_if(column.identity != Identity::kNone),
             word(column.identity == Identity::kNone     ? ""
                  : column.identity == Identity::kAlways ? "ALWAYS"
                                                         : "BY DEFAULT"),
             word("NEVER")});
    }
}

struct ListedConstraint {
    std::string name;
    std::string kind;
    std::vector<std::size_t> columns;
    std::string clause = {};
};

std::vector<ListedConstraint> constraints_of(const Table& table, const BindEnvironment& environment) {
    std::vector<ListedConstraint> all;
    for (const Index& index : table.indexes) {
        if (index.origin == IndexOrigin::kCreateIndex) continue;
        all.push_back({index.name, index.origin == IndexOrigin::kPrimaryKey ? "PRIMARY KEY" : "UNIQUE"});
        for (const IndexKey& key : index.keys) all.back().columns.push_back(key.column);
    }
    for (const Check& check : table.checks) {
        const ColumnSet read = TableExpressions(table, environment).bind_stored(check.sql).columns;
        all.push_back({check.name, "CHECK", {read.begin(), read.end()}, "(" + check.sql + ")"});
    }
    for (const std::size_t i : table.visible_columns()) {
        if (table.columns[i].not_null)
            all.push_back({name_of_not_null(table, table.columns[i]),
                           "CHECK",
                           {i},
                           table.columns[i].name + " IS NOT NULL"});
    }
    return all;
}

void list_constraint(Listing& out, const std::string& view, const Table& table, const ListedConstraint& own) {
    const Value schema = word(table.is_temporary ? "pg_temp" : "public");
    if (view == "table_constraints")
        out.add(table.is_temporary,
                {own.name, word("sortie"), schema, table.name, own.kind, yes_if(false), yes_if(false)});
    if (view == "check_constraints" && own.kind == "CHECK")
        out.add(table.is_temporary, {own.name, own.clause});
    for (std::int64_t position = 0; const std::size_t column : own.columns) {
        if (view == "key_column_usage" && own.kind != "CHECK")
            out.add(table.is_temporary,
                    {own.name, word("sortie"), schema, table.name, table.columns[column].name, ++position});
        if (view == "constraint_column_usage")
            out.add(table.is_temporary,
                    {table.name, table.columns[column].name, word("sortie"), schema, own.name});
    }
}

void list_catalog(Listing& out, const std::string& view, bool is_temporary,
                  const BindEnvironment& environment) {
    const Catalog& catalog = environment.catalog_of(is_temporary);
    if (view == "schemata" && !is_temporary) out.add(false, {});
    std::vector<std::string> of_identities;
    catalog.for_each_name(NameKind::kTable, [&](std::string_view name) {
        const std::shared_ptr<const Table> table = catalog.find_table(name);
        if (view == "tables")
            return out.add(is_temporary, {table->name, word(is_temporary ? "LOCAL TEMPORARY" : "BASE TABLE"),
                                          yes_if(true)});
        if (view == "columns") return list_columns(out, *table);
        for (const TableColumn& column : table->columns) {
            if (column.identity != Identity::kNone) of_identities.push_back(column.sequence);
        }
        if (view.find("constraint") == std::string::npos && view != "key_column_usage") return;
        for (const ListedConstraint& own : constraints_of(*table, environment))
            list_constraint(out, view, *table, own);
    });
    catalog.for_each_name(NameKind::kView, [&](std::string_view name) {
        if (view == "tables")
            out.add(is_temporary,
                    {word(name), word(is_temporary ? "LOCAL TEMPORARY" : "VIEW"), yes_if(false)});
        if (view == "columns") list_columns(out, *catalog.find_view(name));
        if (view == "views")
            out.add(is_temporary, {word(name), catalog.find_view(name)->sql, word("NONE"), yes_if(false)});
    });
    catalog.for_each_name(NameKind::kSequence, [&](std::string_view name) {
        if (view != "sequences" || contains(of_identities, name)) return;
        const Sequence own = *catalog.find_sequence(name);
        out.add(is_temporary,
                {own.name, type_name(own.type), std::to_string(own.start), std::to_string(own.least),
                 std::to_string(own.greatest), std::to_string(own.increment), yes_if(own.cycles)});
    });
}

constexpr std::pair<std::string_view, std::string_view> kInformationViews[] = {
    {"tables", "table_catalog table_schema table_name table_type is_insertable_into"},
    {"columns",
     "table_catalog table_schema table_name column_name #ordinal_position column_default is_nullable "
     "data_type #character_maximum_length "
     "#numeric_precision #numeric_precision_radix #numeric_scale #datetime_precision collation_name udt_name "
     "is_identity identity_generation is_generated"},
    {"views", "table_catalog table_schema table_name view_definition check_option is_updatable"},
    {"table_constraints",
     "constraint_catalog constraint_schema constraint_name table_catalog table_schema table_name "
     "constraint_type is_deferrable initially_deferred"},
    {"referential_constraints",
     "constraint_catalog constraint_schema constraint_name unique_constraint_catalog "
     "unique_constraint_schema unique_constraint_name match_option update_rule delete_rule"},
    {"schemata", "catalog_name schema_name"},
    {"check_constraints", "constraint_catalog constraint_schema constraint_name check_clause"},
    {"key_column_usage",
     "constraint_catalog constraint_schema constraint_name table_catalog table_schema table_name column_name "
     "#ordinal_position"},
    {"constraint_column_usage",
     "table_catalog table_schema table_name column_name constraint_catalog constraint_schema "
     "constraint_name"},
    {"sequences",
     "sequence_catalog sequence_schema sequence_name data_type start_value minimum_value maximum_value "
     "increment cycle_option"},
};

}  // namespace

std::shared_ptr<const RowSource> list_information(const syntax::Name& view,
                                                  const BindEnvironment& environment) {
    const auto* known =
        std::ranges::find(kInformationViews, view.text, [](const auto& entry) { return entry.first; });
    if (known == std::end(kInformationViews))
        fail_unsupported(view.position, "information_schema." + view.text);
    const auto listing = std::make_shared<Listing>(view.text, known->second, environment.meter);
    for (const bool is_temporary : {false, true})
        list_catalog(*listing, view.text, is_temporary, environment);
    return listing;
}

}  // namespace sortie::engine
