#pragma once

#include "formats/file_format.hpp"

namespace sortie::engine {

/// Where COPY TO puts a writer's pieces. Unless it is a stream, nothing shows before publish().
class OutputFiles {
public:
    virtual ~OutputFiles() = default;

    /// `folder` is empty or ends in a slash. A folder's pieces come together.
    virtual void write(std::string_view folder, std::string_view piece) = 0;
    virtual void publish() = 0;
    /// Whether what is written cannot be taken back.
    virtual bool is_stream() const = 0;
};

std::unique_ptr<OutputFiles> output_to_sink(FileWriter& writer, const ByteSink& sink);
std::unique_ptr<OutputFiles> output_to_file(FileWriter& writer, FileSystem& files, const std::string& path);
/// Throws 58P02 unless `path` is missing or an empty folder, since old files would be read with the new.
std::unique_ptr<OutputFiles> output_to_folders(FileWriter& writer, FileSystem& files, const std::string& path,
                                               const FileFormat& format, const CopyOptions& options);

}  // namespace sortie::engine
