add_library(large_pages MODULE large_pages.c)
target_link_libraries(large_pages PRIVATE ${CMAKE_DL_LIBS})
set(environment SORTIE_SHELL=$<TARGET_FILE:sortie_shell> SORTIE_LARGE_PAGES=$<TARGET_FILE:large_pages>)
if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
    list(APPEND environment SORTIE_SANITIZED=1)
endif()

file(GLOB files CONFIGURE_DEPENDS *_test.py)
foreach(file ${files})
    cmake_path(GET file STEM name)
    string(REPLACE _test "" name ${name})
    add_test(NAME shell_${name} COMMAND python3 ${file})
    set_tests_properties(shell_${name} PROPERTIES ENVIRONMENT "${environment}")
endforeach()

# Sanitized and unoptimized builds have far larger frames than the stack limit allows for.
if(NOT CMAKE_BUILD_TYPE STREQUAL Release)
    set_tests_properties(shell_large_statement PROPERTIES DISABLED ON)
endif()
