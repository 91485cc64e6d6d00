#include "tests/durability/simulated_disk.hpp"

#include "session/host/host_failure.hpp"
#include "storage/io/ring.hpp"
#include "tests/durability/failing_allocator.hpp"

namespace sortie::testing {

using engine::OpenMode;

void write_at(std::string& file, std::uint64_t offset, std::string_view bytes) {
    if (file.size() < offset + bytes.size()) file.resize(offset + bytes.size());
    bytes.copy(file.data() + offset, bytes.size());
}

class SimulatedDisk::SimulatedFile final : public engine::File {
public:
    SimulatedFile(SimulatedDisk& disk, std::string path, bool is_unnamed)
        : disk_(disk),
          path_(std::move(path)),
          descriptor_(++disk.last_descriptor_),
          has_history_(!is_unnamed && path_ == kDatabase),
          content_(is_unnamed ? disk.unnamed_[descriptor_] : disk.files[path_]) {
        disk.open_files_[descriptor_] = this;
        disk.most_unnamed_files = std::max(disk.most_unnamed_files, disk.unnamed_files());
    }
    ~SimulatedFile() override {
        const std::lock_guard lock(disk_.mutex_);
        disk_.unnamed_.erase(descriptor_);
        disk_.open_files_.erase(descriptor_);
    }

    std::size_t read_some(std::uint64_t offset, std::span<std::byte> buffer) override {
        const std::lock_guard lock(disk_.mutex_);
        disk_.count_call("read");
        const std::size_t from = std::min(offset == kNext ? position_ : offset, content_.size());
        const std::size_t moved = content_.copy(reinterpret_cast<char*>(buffer.data()),
                                                std::min(buffer.size(), disk_.longest_transfer), from);
        position_ = from + moved;
        return moved;
    }

    std::size_t write_some(std::uint64_t offset, std::span<const engine::ConstBytes> pieces) override {
        const std::lock_guard lock(disk_.mutex_);
        const SafeAllocations as_in_the_kernel;
        disk_.count_call("write");
        std::string bytes;
        for (const engine::ConstBytes piece : pieces)
            bytes.append(reinterpret_cast<const char*>(piece.data()), piece.size());
        bytes.resize(std::min(bytes.size(), disk_.longest_transfer));
        if (offset == kNext) offset = position_;
        position_ = offset + bytes.size();
        if (position_ > content_.size() && disk_.bytes_used() + position_ - content_.size() > disk_.capacity)
            engine::fail_io(ENOSPC, "write", path_);
        write_at(content_, offset, bytes);
        disk_.most_bytes = std::max(disk_.most_bytes, disk_.bytes_used());
        record({Event::Kind::kWrite, offset, bytes});
        return bytes.size();
    }

    void sync() override {
        const std::lock_guard lock(disk_.mutex_);
        const bool had_failed = std::exchange(disk_.has_failed_a_sync, true);
        disk_.count_call("sync");
        disk_.has_failed_a_sync = had_failed;
        record({Event::Kind::kSync});
    }
    std::uint64_t size() override {
        const std::lock_guard lock(disk_.mutex_);
        return disk_.count_call("examine"), content_.size();
    }
    void resize(std::uint64_t size) override {
        const std::lock_guard lock(disk_.mutex_);
        const SafeAllocations as_in_the_kernel;
        disk_.count_call("resize");
        content_.resize(size);
        record({Event::Kind::kResize, size});
    }
    bool punch_hole(std::uint64_t, std::uint64_t) noexcept override { return false; }
    bool try_lock(bool) override { return disk_.count_call("lock"), true; }
    void publish() override {
        const std::lock_guard lock(disk_.mutex_);
        const SafeAllocations as_in_the_kernel;
        disk_.count_call("replace");
        disk_.files[path_] = content_;
    }
    int descriptor() const override { return descriptor_; }

private:
    void record(Event event) {
        const SafeAllocations as_in_the_kernel;
        if (has_history_) disk_.history.push_back(std::move(event));
    }

    SimulatedDisk& disk_;
    std::string path_;
    int descriptor_;
    bool has_history_;
    std::string& content_;
    std::uint64_t position_ = 0;
};

/// Carries out the newest request first, and only when it is waited for.
class SimulatedDisk::SimulatedRing final : public engine::Ring {
public:
    SimulatedRing(SimulatedDisk& disk, unsigned entries) : disk_(disk) { waiting_.reserve(entries); }
    ~SimulatedRing() override {
        if (!waiting_.empty()) std::abort();  // the kernel would write to a freed buffer
    }

    bool submit(const Request& request) noexcept override { return waiting_.push_back(request), true; }

    void keep_open(int) noexcept override {}

    Completion reap() noexcept override {
        const std::lock_guard lock(disk_.mutex_);
        const Request request = waiting_.back();
        waiting_.pop_back();
        SimulatedFile& file = *disk_.open_files_.find(request.descriptor)->second;
        const engine::ConstBytes piece = request.buffer;
        try {
            return {request.tag,
                    static_cast<int>(request.is_write ? file.write_some(request.offset, {&piece, 1})
                                                      : file.read_some(request.offset, request.buffer))};
        } catch (const std::exception&) {
            return {request.tag, -EIO};
        }
    }

private:
    SimulatedDisk& disk_;
    std::vector<Request> waiting_;
};

std::unique_ptr<engine::File> SimulatedDisk::open(const std::string& path, OpenMode mode) {
    const std::lock_guard lock(mutex_);
    const SafeAllocations as_in_the_kernel;
    count_call("open");
    if (mode == OpenMode::kRead && !files.contains(path)) engine::fail_io(ENOENT, "open", path);
    return std::make_unique<SimulatedFile>(*this, path,
                                           mode == OpenMode::kTemporary || mode == OpenMode::kReplace);
}

std::unique_ptr<engine::Ring> SimulatedDisk::open_ring(unsigned entries) {
    return refuses_rings ? nullptr : std::make_unique<SimulatedRing>(*this, entries);
}

Database SimulatedDisk::open_database(Options options) {
    options.threads = 1;
    options.memory_limit = 8 << 20;
    return detail::Access::wrap<Database>(engine::with_errors_only(
        [&] { return std::make_shared<engine::Instance>(kDatabase, options, *this); }));
}

void SimulatedDisk::count_call(std::string_view action) {
    if (++calls >= first_failing && calls <= last_failing) engine::fail_io(EIO, action, "a simulated file");
}

std::size_t SimulatedDisk::bytes_used() const {
    std::size_t bytes = 0;
    for (const auto& file : files) bytes += file.second.size();
    for (const auto& file : unnamed_) bytes += file.second.size();
    return bytes;
}

std::string SimulatedDisk::after_kill(std::size_t events) const {
    std::string file = initial_;
    for (const Event& event : std::span(history).first(events)) {
        if (event.kind == Event::Kind::kResize) file.resize(event.offset);
        if (event.kind == Event::Kind::kWrite) write_at(file, event.offset, event.bytes);
    }
    return file;
}

std::string SimulatedDisk::after_power_cut(std::size_t events, std::mt19937& random) const {
    std::size_t synced = events;
    while (synced > 0 && history[synced - 1].kind != Event::Kind::kSync) --synced;
    std::vector<const Event*> landed;
    for (const Event& event : std::span(history).subspan(synced, events - synced)) landed.push_back(&event);
    std::shuffle(landed.begin(), landed.end(), random);

    // Half the time few are harmed, or a long tail of writes would never come near to arriving whole.
    const std::size_t fates = random() % 2 == 0 ? 3 : 3 + landed.size();
    std::string file = after_kill(synced);
    for (const Event* next : landed) {
        const Event& event = *next;
        enum Fate { kLost, kTorn, kWhole };
        const auto fate = static_cast<Fate>(std::min<std::size_t>(random() % fates, kWhole));
        if (fate == kLost) continue;
        if (event.kind == Event::Kind::kResize) {
            file.resize(event.offset);
        } else if (fate == kWhole) {
            write_at(file, event.offset, event.bytes);
        } else {
            // Some sectors arrive, some stay as they were, and some are cut off partway.
            file.resize(std::max(file.size(), event.offset + event.bytes.size()));
            for (std::size_t at = 0; at < event.bytes.size(); at += 512) {
                const std::size_t length = std::array<std::size_t, 3>{0, 512, random() % 128}[random() % 3];
                write_at(file, event.offset + at, std::string_view(event.bytes).substr(at, length));
            }
        }
    }
    return file;
}

}  // namespace sortie::testing
