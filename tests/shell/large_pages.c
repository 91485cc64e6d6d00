/* Preloaded, this gives the program's own calls the rules of a kernel whose pages have PAGE_BYTES:
 * mappings are aligned to them, and lengths are rounded up. An address that such a kernel would refuse
 * ends the process. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static size_t page_bytes(void) { return strtoul(getenv("PAGE_BYTES"), NULL, 10); }
static size_t rounded_up(size_t bytes) { return bytes + -bytes % page_bytes(); }

static void* aligned(void* address) {
    if ((uintptr_t)address % page_bytes() != 0) abort();
    return address;
}

long sysconf(int name) {
    long (*const real)(int) = (long (*)(int))dlsym(RTLD_NEXT, "sysconf");
    if (name == _SC_PHYS_PAGES) return real(name) * real(_SC_PAGESIZE) / (long)page_bytes();
    return name == _SC_PAGESIZE ? (long)page_bytes() : real(name);
}

void* mmap(void* address, size_t bytes, int protection, int flags, int descriptor, off_t offset) {
    const size_t extra = flags & MAP_ANONYMOUS ? page_bytes() : 0;
    char* mapped =
        (char*)syscall(SYS_mmap, address, rounded_up(bytes) + extra, protection, flags, descriptor, offset);
    return mapped == MAP_FAILED || extra == 0 ? mapped : (void*)rounded_up((uintptr_t)mapped);
}

int munmap(void* address, size_t bytes) {
    return (int)syscall(SYS_munmap, aligned(address), rounded_up(bytes));
}

int madvise(void* address, size_t bytes, int advice) {
    if (advice == MADV_DONTFORK) return (int)syscall(SYS_madvise, address, bytes, advice); /* a ring's */
    return (int)syscall(SYS_madvise, aligned(address), rounded_up(bytes), advice);
}
