#include "formats/file_format.hpp"

#include <filesystem>

#include "formats/bytes/compression.hpp"
#include "formats/csv/csv_format.hpp"
#include "formats/json/json_format.hpp"
#include "formats/parquet/parquet_format.hpp"
#include "types/ascii.hpp"

namespace sortie::engine {
namespace {

/// CSV is last, since it recognizes anything.
constexpr std::array kFileFormats{&kParquetFormat, &kJsonFormat, &kCsvFormat};

}  // namespace

std::span<const FileFormat* const> all_formats() { return kFileFormats; }

const FileFormat* find_format(std::string_view name) {
    const auto found = std::ranges::find(kFileFormats, name, &FileFormat::name);
    return found != kFileFormats.end() ? *found : nullptr;
}

const FileFormat* format_of_name(std::string_view path) {
    const std::string extension = std::filesystem::path(without_compression(path)).extension();
    const auto found = std::ranges::find_if(kFileFormats, [&](const FileFormat* format) {
        return is_among(to_lower(extension), format->extensions);
    });
    return found != kFileFormats.end() ? *found : nullptr;
}

const FileFormat& format_of_content(const InputFile& input) {
    const FileFormat* named = format_of_name(input.path());
    return **std::ranges::find_if(kFileFormats, [&](const FileFormat* format) {
        return format->recognizes(input.head(), format == named);
    });
}

}  // namespace sortie::engine
