#include "formats/parquet/parquet_format.hpp"

#include "formats/parquet/metadata.hpp"
#include "formats/parquet/parquet_table.hpp"
#include "formats/parquet/parquet_writer.hpp"

namespace sortie::engine {
namespace {

/// A CSV file may start with a column named PAR1 or PARENT.
bool looks_like_parquet(std::string_view head, bool has_its_extension) {
    if (!head.starts_with(parquet::kMagic) && !head.starts_with(parquet::kEncryptedMagic)) return false;
    const auto is_binary = [](unsigned char byte) { return byte < ' ' && (byte < '\t' || byte > '\r'); };
    return has_its_extension || std::ranges::any_of(head, is_binary);
}

}  // namespace

const FileFormat kParquetFormat{.name = "parquet",
                                .extensions = ".parquet",
                                .read_options = "",
                                .write_options = "row_group_size",
                                .is_binary = true,
                                .recognizes = looks_like_parquet,
                                .describe = parquet::describe_file,
                                .make_writer = parquet::make_writer};

}  // namespace sortie::engine
