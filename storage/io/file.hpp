#pragma once

// All of the engine's I/O passes through these interfaces, so that a test can fail any step of it.
// Failures are thrown: 53100 for a full disk, 58P01 for a missing file, 58030 for most others.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace sortie::engine {

class Ring;

using ConstBytes = std::span<const std::byte>;

/// Thread-safe.
class File {
public:
    /// As an offset: wherever the last such transfer ended. Pipes allow no other.
    static constexpr std::uint64_t kNext = ~std::uint64_t{0};

    virtual ~File() = default;

    /// One system call each, which may move fewer bytes than asked. Reading gives 0 at the end.
    virtual std::size_t read_some(std::uint64_t offset, std::span<std::byte> buffer) = 0;
    virtual std::size_t write_some(std::uint64_t offset, std::span<const ConstBytes> pieces) = 0;

    virtual void sync() = 0;
    /// Has the system begin to put a range on the disk. It promises nothing, and does not wait.
    virtual void start_sync(std::uint64_t /*offset*/, std::uint64_t /*size*/) noexcept {}
    /// 0 for a pipe.
    virtual std::uint64_t size() = 0;
    virtual void resize(std::uint64_t size) = 0;
    /// Gives a range's disk space back. Returns false where the file system cannot.
    virtual bool punch_hole(std::uint64_t offset, std::uint64_t size) noexcept = 0;
    /// Whether a transfer of this size takes less time than handing it to a ring, if it need not wait for the
    /// disk.
    virtual bool is_quicker_plainly(bool /*is_write*/, std::size_t /*bytes*/) const noexcept { return false; }
    /// Reads as much as needs no waiting, and returns how much that is.
    virtual std::size_t read_cached(std::uint64_t /*offset*/, std::span<std::byte> /*buffer*/) noexcept {
        return 0;
    }
    /// Locks out other opens of the file until this one is closed. Does not wait.
    virtual bool try_lock(bool exclusive) = 0;
    /// Gives a file opened with kReplace its name.
    virtual void publish() = 0;
    /// For a Ring.
    virtual int descriptor() const = 0;
    /// Whether `path` leads to this file, by whatever links.
    virtual bool is_reached_by(const std::string& /*path*/) const { return false; }
    /// For a forked child: gives up its share of the lock, which would outlast a parent that never closes.
    virtual void close_inherited() noexcept {}

    /// Fills the buffer unless the file ends first, and returns how much it read.
    std::size_t read(std::uint64_t offset, std::span<std::byte> buffer);
    void write(std::uint64_t offset, ConstBytes bytes) { write(offset, std::span(&bytes, 1)); }
    /// Writes the pieces back to back, and uses up the list.
    void write(std::uint64_t offset, std::span<ConstBytes> pieces);
};

enum class OpenMode : std::uint8_t {
    kRead,
    kUpdate,     // created if missing
    kReplace,    // a new file, which takes the place of any old one only on publish()
    kTemporary,  // the path is a directory; the file has no name, so it cannot outlive the process
};

/// Thread-safe.
class FileSystem {
public:
    virtual ~FileSystem() = default;

    virtual std::unique_ptr<File> open(const std::string& path, OpenMode mode) = 0;
    /// Null where the kernel refuses io_uring.
    virtual std::unique_ptr<Ring> open_ring(unsigned entries) = 0;
};

/// The operating system's.
FileSystem& system_files();

/// Whether kReplace writes to what is there: a pipe, a device, or a file that the process already has open.
bool is_written_in_place(const std::string& path);

/// Throws the error for an errno. `action` completes "could not ...".
[[noreturn]] void fail_io(int error, std::string_view action, std::string_view path);

}  // namespace sortie::engine
