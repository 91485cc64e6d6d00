# libFuzzer programs. scripts/fuzz builds and runs them; other clang builds only list them, for clang-tidy.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    return()
endif()

foreach(name sql csv page parquet)
    add_executable(${name}_fuzzer EXCLUDE_FROM_ALL ${name}_fuzzer.cpp)
    target_link_libraries(${name}_fuzzer PRIVATE sortie_engine)
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
endforeach()
target_sources(page_fuzzer PRIVATE ../durability/simulated_disk.cpp ../durability/failing_allocator.cpp)
