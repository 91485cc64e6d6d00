#include "formats/json/json_printer.hpp"

#include "formats/text/chunker.hpp"
#include "formats/text/text_writer.hpp"
#include "types/functions/json_building.hpp"
#include "types/json_text.hpp"

namespace sortie::engine {
namespace {

class JsonPrinter final : public RecordPrinter {
public:
    explicit JsonPrinter(const WriteRequest& request)
        : zone_(request.zone), is_array_(request.options.is_array) {
        for (const std::string& name : request.names) {
            std::pmr::string& key = keys_.emplace_back(keys_.empty() ? "" : ",");
            append_json_string(key, name);
            key += ':';
        }
    }

    void print(Batch& batch, std::pmr::string& out) override {
        const std::span<const Vector* const> columns = batch.columns();
        for (std::size_t row = 0; row < batch.size(); ++row) {
            out += !is_array_ ? "{" : out.empty() ? "\n{" : ",\n{";
            for (std::size_t i = 0; i < columns.size(); ++i) print_value(out += keys_[i], *columns[i], row);
            out += is_array_ ? "}" : "}\n";
        }
    }

private:
    void print_value(std::pmr::string& out, const Vector& column, std::size_t row) const {
        const Type type = column.type();
        const auto start = std::ssize(out);
        append_to_json(out, column, row, zone_);
        // Outside its strings, json keeps the line breaks that it was written with.
        if (type.id == TypeId::kJson) std::replace_if(out.begin() + start, out.end(), is_line_end, ' ');
    }

    const TimeZone& zone_;
    bool is_array_;
    /// Each with what stands between the value before it and its own.
    std::vector<std::pmr::string> keys_;
};

}  // namespace

std::unique_ptr<FileWriter> make_json_writer(const WriteRequest& request) {
    for (const std::string& name : request.names) {
        if (std::ranges::count(request.names, name) > 1)
            fail(sqlstate::kDuplicateColumn,
                 "column \"{}\" specified more than once: an object has each key once", name);
    }
    return make_text_writer(request, request.options.is_array ? TextFrame{"[", ",", "\n]\n"} : TextFrame{},
                            [request](Context&) { return std::make_unique<JsonPrinter>(request); });
}

}  // namespace sortie::engine
