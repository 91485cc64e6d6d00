find_package(SQLite3 REQUIRED)

# A program for each file, built only when asked for: scripts/build release benchmark_embedding
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
    cmake_path(GET source STEM name)
    add_executable(benchmark_${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(benchmark_${name} PRIVATE sortie_engine SQLite::SQLite3)
endforeach()

add_custom_command(TARGET benchmark_embedding POST_BUILD
    COMMAND ${CMAKE_STRIP} -o libsortie-stripped.so $<TARGET_FILE:sortie_shared>)
add_dependencies(benchmark_embedding sortie_shared)
target_compile_definitions(benchmark_embedding PRIVATE
    SORTIE_LIBRARY="${CMAKE_CURRENT_BINARY_DIR}/libsortie-stripped.so" SQLITE_LIBRARY="${SQLite3_LIBRARIES}")
