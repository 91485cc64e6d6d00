// What a host may do to its process. Each test that changes the process does so in a child.

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <thread>

#include "session/machine.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/child.hpp"
#include "tests/support/failure.hpp"
#include "tests/support/rows.hpp"
#include "tests/support/scratch.hpp"

namespace sortie::testing {
namespace {

constexpr const char* kSpilledRows =
    "SELECT repeat(i::text, 100) FROM generate_series(1, 40000) g(i) ORDER BY 1";
constexpr uid_t kNobody = 65534;

Options small_memory() { return {.memory_limit = 16 << 20, .threads = 1}; }

bool signals_are_untouched() {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    return sigisemptyset(&blocked) == 1 && std::signal(SIGPIPE, SIG_DFL) == SIG_DFL &&
           std::signal(SIGXFSZ, SIG_DFL) == SIG_DFL;
}

void use_default_signals() {
    for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_DFL);
}

}  // namespace

TEST_CASE("no file takes the place of a closed standard stream") {
    const Scratch scratch;
    const std::string csv = scratch.write("in.csv", "a\n1\n");
    CHECK(Child([&] {
              for (const int stream : {0, 1, 2}) close(stream);
              Connection connection = Database(scratch / "db", small_memory()).connect();
              bool stay_closed = true;
              connection.create_function("look", [&] {
                  for (const int stream : {0, 1, 2}) stay_closed = stay_closed && fcntl(stream, F_GETFD) < 0;
                  return 1;
              });
              Result spilled = connection.query(kSpilledRows);
              spilled.next();
              connection.execute("COPY (SELECT look() FROM '" + csv + "') TO '" + scratch / "out" + "'");
              return stay_closed && scratch.read("out") == "1\n";
          }).succeeded());
}

TEST_CASE("a thread that prints to a closed stream never reaches a database that is being opened") {
    const Scratch scratch;
    Database(scratch / "db").connect().execute("CREATE TABLE t AS SELECT 1");
    const std::string before = scratch.read("db");
    CHECK(Child([&] {
              close(STDOUT_FILENO);
              const std::jthread printer([](const std::stop_token& stop) {
                  while (!stop.stop_requested() && write(STDOUT_FILENO, "noise", 5) < 0) continue;
              });
              for (int i = 0; i < 300; ++i) Database(scratch / "db").connect();
              return true;
          }).succeeded());
    CHECK((scratch.read("db") == before));
}

TEST_CASE("a closed pipe is an error") {
    CHECK(Child([] {
              use_default_signals();
              int ends[2];
              if (pipe(ends) != 0) return false;
              // The reader leaves in the middle of a write.
              const std::jthread reader([&] {
                  char first = 0;
                  if (read(ends[0], &first, 1) == 1) close(ends[0]);
              });
              Connection connection = Database().connect();
              const std::string target = "'/dev/fd/" + std::to_string(ends[1]) + "'";
              return state_of(connection, "COPY (SELECT generate_series(1, 100000)) TO " + target) ==
                         "58030" &&
                     signals_are_untouched();
          }).succeeded());
}

TEST_CASE("a limit on the size of files is an error") {
    const Scratch scratch;
    CHECK(Child([&] {
              use_default_signals();
              const rlimit limit{1 << 20, 1 << 20};
              setrlimit(RLIMIT_FSIZE, &limit);
              Connection connection = Database(scratch / "db", small_memory()).connect();
              const std::string rows = "SELECT repeat('x', 1000) FROM generate_series(1, 2000)";
              for (const std::string& sql : {std::string(kSpilledRows), "CREATE TABLE t AS " + rows,
                                             "COPY (" + rows + ") TO '" + scratch / "out" + "'"}) {
                  if (state_of(connection, sql) != "53100") return false;
              }
              return signals_are_untouched() && connection.execute("CREATE TABLE t AS SELECT 1") == 1;
          }).succeeded());
}

TEST_CASE("a spill interrupts none of the host's waits", "[concurrent]") {
    const int events = epoll_create1(EPOLL_CLOEXEC);
    const auto waits_in_peace = [&] {
        epoll_event event{};
        return epoll_wait(events, &event, 1, 200) == 0;
    };
    {
        Result result = Database(small_memory()).connect().query(kSpilledRows);
        result.next();
        CHECK(waits_in_peace());
        result.finish();
        CHECK(waits_in_peace());
    }
    CHECK(waits_in_peace());
    close(events);
}

TEST_CASE("relative paths hold after a chdir") {
    const Scratch scratch;
    std::filesystem::create_directories(scratch / "data/spill");
    CHECK(Child([&] {
              std::filesystem::current_path(scratch / "");
              Options options = small_memory();
              options.temp_directory = "data/spill";
              Connection connection = Database("data/db", options).connect();
              connection.create_function("leave", [] { return chdir("/"); });
              connection.execute("COPY (SELECT leave()) TO 'data/out'");
              return connection.execute(std::string("CREATE TABLE t AS ") + kSpilledRows) == 40000;
          }).succeeded());
    CHECK(scratch.read("data/out") == "0\n");
}

TEST_CASE("COPY TO keeps a file's links, owner and mode, and replaces it only on success") {
    const Scratch scratch;
    Connection connection = Database().connect();
    const auto copy = [&](const std::string& value, const std::string& name) {
        return state_of(connection, "COPY (SELECT " + value + " FROM generate_series(1, 1) g(i)) TO '" +
                                        scratch / name + "'");
    };
    const uid_t owner = geteuid() == 0 ? kNobody : geteuid();
    REQUIRE(chown(scratch.write("a", "a long old text").c_str(), owner, getegid()) == 0);
    chmod((scratch / "a").c_str(), 0640);
    std::filesystem::create_symlink("a", scratch / "soft");
    for (const bool is_linked : {false, true}) {
        if (is_linked) std::filesystem::create_hard_link(scratch / "a", scratch / "hard");
        const std::string old = scratch.read("a");
        CHECK((copy("1 / (i - 1)", "a") == "22012" && scratch.read("a") == old));
        CHECK(copy(is_linked ? "1" : "123456", "soft") == "none");
        struct stat status {};
        stat((scratch / "a").c_str(), &status);
        CHECK((status.st_uid == owner && (status.st_mode & 0777) == 0640));
    }
    CHECK((scratch.read("a") == "1\n" && scratch.read("hard") == "1\n" && scratch.file_count() == 3));
    std::filesystem::create_symlink("missing", scratch / "dangling");
    CHECK((copy("2", "dangling") == "none" && scratch.read("missing") == "2\n"));
}

TEST_CASE("COPY TO knows the database's file under a new name") {
    const Scratch scratch;
    Connection connection = Database(scratch / "db").connect();
    std::filesystem::rename(scratch / "db", scratch / "moved");
    CHECK(state_of(connection, "COPY (SELECT 1) TO '" + scratch / "moved" + "'") == "55006");
}

TEST_CASE("the defaults heed every cgroup above the process") {
    const Scratch root;
    const auto put = [&](const std::string& name, const std::string& content) {
        std::filesystem::create_directories(std::filesystem::path(root / name).parent_path());
        root.write(name, content + "\n");
    };
    put("proc/self/cgroup", "5:cpu,cpuacct:/job\n4:memory:/docker/host-only/outer/inner\n0::/slice/service");
    put("sys/fs/cgroup/memory/outer/inner/memory.limit_in_bytes", "9223372036854771712");
    put("sys/fs/cgroup/memory/outer/memory.limit_in_bytes", "300000000");
    put("sys/fs/cgroup/slice/service/memory.max", "max");
    CHECK(engine::available_memory(root / "") == 300000000);
    put("sys/fs/cgroup/slice/memory.high", "200000000");
    CHECK(engine::available_memory(root / "") == 200000000);

    put("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "-1");
    put("sys/fs/cgroup/cpu/job/cpu.cfs_period_us", "100000");
    CHECK(engine::available_cores(root / "") == engine::available_cores(root / "nothing"));
    put("sys/fs/cgroup/cpu/job/cpu.cfs_quota_us", "50000");
    CHECK(engine::available_cores(root / "") == 1);
}

TEST_CASE("spills go to TMPDIR, or else to /var/tmp") {
    CHECK(Child([] {
              const auto directory = [] {
                  return Database().connect().query("SHOW temp_directory").value<std::string>();
              };
              setenv("TMPDIR", "/chosen", 1);
              const std::string chosen = directory();
              unsetenv("TMPDIR");
              return chosen == "/chosen" &&
                     directory() == (access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp");
          }).succeeded());
}

}  // namespace sortie::testing
