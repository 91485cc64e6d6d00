#include "preview.hpp"

#include "capsules.hpp"

namespace sortie::python {
namespace {

/// The Arrow type of a numeric follows from the plan that computed it, which a replay does not have.
std::string type_that_gives(const ArrowSchema& field) {
    const std::string format = field.format;
    if (format.starts_with('+')) return type_that_gives(*field.children[0]) + "[]";
    return format.starts_with("d:") ? "numeric(" + format.substr(2) + ")" : "double precision";
}

/// A cast to "character" without a length would cut the text to one.
std::string type_that_keeps(const Column& column) {
    if (!column.type_name.starts_with("character")) return column.type_name;
    return column.type == SqlType::kArray ? "text[]" : "text";
}

}  // namespace

void Preview::add(const Row& row) {
    Texts& texts = rows_.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) texts.push_back(row.get<std::optional<std::string>>(i));
}

Result Preview::replay(const std::vector<Column>& columns) {
    std::string sql = "SELECT ";
    for (std::size_t i = 0; i < columns.size(); ++i)
        sql += (i == 0 ? "$" : ", $") + std::to_string(i + 1) + "::" + type_that_keeps(columns[i]);
    if (!reader_) reader_ = Database(Options{.threads = 1}).connect();
    Result row = reader_->run(sql, std::vector<Argument>(rows_.front().begin(), rows_.front().end()));
    rows_.pop_front();
    return row;
}

void Preview::replay_arrow(const Result& whole, ArrowArray& batch, ArrowTypes types) {
    const Capsule<ArrowSchema> schema;
    whole.arrow_schema(schema.inside(), types);
    std::vector<Column> columns = whole.columns();
    for (std::size_t i = 0; i < columns.size(); ++i) {
        std::string& type = columns[i].type_name;
        if (type.starts_with("numeric")) type = type_that_gives(*schema.inside().children[i]);
    }
    replay(columns).next_arrow(batch, types);
}

}  // namespace sortie::python
