find_package(Catch2 REQUIRED)

add_library(sortie_test_main STATIC support/main.cpp)
target_link_libraries(sortie_test_main PUBLIC sortie_engine Catch2::Catch2)

# One program for each folder of *_test.cpp files. Test code is not worth optimizing.
foreach(suite memory types storage planner executor)
    file(GLOB sources CONFIGURE_DEPENDS ${suite}/*.cpp)
    if(sources)
        add_executable(${suite}_tests ${sources})
        target_link_libraries(${suite}_tests PRIVATE sortie_test_main)
        target_compile_options(${suite}_tests PRIVATE -O0)
        add_test(NAME ${suite} COMMAND ${suite}_tests)
    endif()
endforeach()
target_compile_options(sortie_test_main PRIVATE -O0)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite ${suites})
    cmake_path(GET suite PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
