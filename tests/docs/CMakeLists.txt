# A test for each page: ctest -L docs
file(GLOB_RECURSE pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
    ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/examples/*.md)
foreach(page README.md ${pages})
    add_test(NAME ${page} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_page.py ${PROJECT_SOURCE_DIR}/${page}
        --shell $<TARGET_FILE:sortie_shell> --library $<TARGET_FILE:sortie_shared>)
    set_tests_properties(${page} PROPERTIES LABELS docs)
endforeach()
