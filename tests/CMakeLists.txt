find_package(Catch2 REQUIRED)

add_library(sortie_test_main STATIC support/main.cpp)
target_link_libraries(sortie_test_main PUBLIC sortie_engine Catch2::Catch2)
target_compile_options(sortie_test_main PUBLIC -O0)  # test code is not worth optimizing

# One Catch2 program for each of these folders.
set(suites memory storage planner executor durability embedding)
foreach(suite ${suites})
    file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
    add_executable(${suite}_tests ${sources})
    target_link_libraries(${suite}_tests PRIVATE sortie_test_main)
    add_test(NAME ${suite} COMMAND ${suite}_tests)
endforeach()
list(TRANSFORM suites APPEND _tests)
sortie_precompile(${suites})
target_compile_definitions(durability_tests PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/durability")

add_executable(c_test embedding/c_test.c)
target_link_libraries(c_test PRIVATE sortie_static)
add_test(NAME c_api COMMAND c_test)

add_executable(c_host_test embedding/c_host_test.c)
target_link_libraries(c_host_test PRIVATE sortie_static)
add_test(NAME c_host COMMAND c_host_test)

# A program that knows only the first release's header runs on today's shared library.
add_executable(c_first_release_test embedding/c_test.c)
target_include_directories(c_first_release_test BEFORE PRIVATE embedding/first_release)
target_link_libraries(c_first_release_test PRIVATE $<LINK_ONLY:sortie_shared>)
set_target_properties(c_first_release_test PROPERTIES LINKER_LANGUAGE CXX)
add_test(NAME c_first_release COMMAND c_first_release_test)

foreach(folder docs fuzz shell sql)
    add_subdirectory(${folder})
endforeach()
