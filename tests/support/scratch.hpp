#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace sortie::testing {

inline std::string read_file(const std::string& path) {
    return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

/// A directory that lasts as long as one test.
class Scratch {
public:
    Scratch() {
        if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot create " + folder_);
    }
    Scratch(const Scratch&) = delete;
    ~Scratch() {
        std::error_code ignored;
        std::filesystem::remove_all(folder_, ignored);
    }

    std::string operator/(const std::string& name) const { return folder_ + "/" + name; }
    std::string write(const std::string& name, const std::string& content) const {
        std::ofstream(*this / name) << content;
        return *this / name;
    }
    std::string read(const std::string& name) const { return read_file(*this / name); }
    std::ptrdiff_t file_count() const {
        return std::distance(std::filesystem::directory_iterator(folder_), {});
    }

private:
    std::string folder_ = std::filesystem::temp_directory_path() / "sortie-test-XXXXXX";
};

}  // namespace sortie::testing
