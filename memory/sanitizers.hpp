#pragma once

// Which sanitizer this build has, if any. g++ and clang say so in different ways.

#ifdef __has_feature
#define SORTIE_ASAN __has_feature(address_sanitizer)
#define SORTIE_TSAN __has_feature(thread_sanitizer)
#else
#define SORTIE_ASAN __SANITIZE_ADDRESS__
#define SORTIE_TSAN __SANITIZE_THREAD__
#endif
