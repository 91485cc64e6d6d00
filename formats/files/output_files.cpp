#include "formats/files/output_files.hpp"

#include <filesystem>

#include "storage/io/replacement_file.hpp"

namespace sortie::engine {
namespace {

namespace fs = std::filesystem;

ByteSink sink_into(File& file) {
    return [&file](std::string_view bytes) { file.write(File::kNext, std::as_bytes(std::span(bytes))); };
}

class SingleOutput final : public OutputFiles {
public:
    SingleOutput(FileWriter& writer, ByteSink sink, std::unique_ptr<File> file, bool is_stream)
        : writer_(writer), sink_(std::move(sink)), file_(std::move(file)), is_stream_(is_stream) {}

    void write(std::string_view /*folder*/, std::string_view piece) override {
        begin();
        writer_.write(piece);
    }
    void publish() override {
        begin();
        writer_.end();
        if (file_) file_->publish();
    }
    bool is_stream() const override { return is_stream_; }

private:
    /// Late, so that a stream has had nothing if the statement starts again.
    void begin() {
        if (sink_) writer_.begin(std::exchange(sink_, nullptr));
    }

    FileWriter& writer_;
    ByteSink sink_;
    std::unique_ptr<File> file_;
    bool is_stream_;
};

/// The tree is built under another name, and renamed when it is whole.
class FolderOutput final : public OutputFiles {
public:
    FolderOutput(FileWriter& writer, FileSystem& files, const std::string& path, std::string file_name)
        : writer_(writer), files_(files), path_(path), file_name_(std::move(file_name)) {
        std::error_code error;
        target_ = fs::weakly_canonical(fs::absolute(path, error) / ".", error);
        if (!target_.has_filename()) target_ = target_.parent_path();
        if (fs::exists(target_, error) && !(fs::is_directory(target_, error) && fs::is_empty(target_, error)))
            fail(sqlstate::kDuplicateFile, "cannot write the partitions: \"{}\" is not an empty folder",
                 path);
        draft_ = unused_name_in(target_.parent_path());
        fs::create_directory(draft_, error);
        check(error);
    }
    ~FolderOutput() override {
        file_.reset();
        try {
            fs::remove_all(draft_);
        } catch (...) {
            // The statement has failed already.
        }
    }

    void write(std::string_view folder, std::string_view piece) override {
        if (!file_ || folder != folder_) {
            end_file();
            folder_ = folder;
            std::error_code error;
            fs::create_directories(draft_ / folder_, error);
            check(error);
            file_ = files_.open(draft_ / folder_ / file_name_, OpenMode::kReplace);
            writer_.begin(sink_into(*file_));
        }
        writer_.write(piece);
    }
    void publish() override {
        end_file();
        std::error_code error;
        fs::rename(draft_, target_, error);
        check(error);
    }
    bool is_stream() const override { return false; }

private:
    void check(std::error_code error) const {
        if (error) fail_io(error.value(), "create directory", path_ + '/' + folder_);
    }
    void end_file() {
        if (!file_) return;
        writer_.end();
        std::exchange(file_, nullptr)->publish();
    }

    FileWriter& writer_;
    FileSystem& files_;
    std::string path_;
    std::string file_name_;
    fs::path target_;
    fs::path draft_;
    std::string folder_;
    std::unique_ptr<File> file_;
};

}  // namespace

std::unique_ptr<OutputFiles> output_to_sink(FileWriter& writer, const ByteSink& sink) {
    return std::make_unique<SingleOutput>(writer, std::cref(sink), nullptr, true);
}

std::unique_ptr<OutputFiles> output_to_file(FileWriter& writer, FileSystem& files, const std::string& path) {
    std::unique_ptr<File> file = files.open(path, OpenMode::kReplace);
    ByteSink sink = sink_into(*file);
    return std::make_unique<SingleOutput>(writer, std::move(sink), std::move(file),
                                          is_written_in_place(path));
}

std::unique_ptr<OutputFiles> output_to_folders(FileWriter& writer, FileSystem& files, const std::string& path,
                                               const FileFormat& format, const CopyOptions& options) {
    const std::string_view extension = format.name == "csv" && !options.csv ? "txt" : format.name;
    const std::string_view compression = format.is_binary                ? ""
                                         : options.compression == "gzip" ? ".gz"
                                         : options.compression == "zstd" ? ".zst"
                                                                         : "";
    return std::make_unique<FolderOutput>(writer, files, path,
                                          fmt::format("data_0.{}{}", extension, compression));
}

}  // namespace sortie::engine
