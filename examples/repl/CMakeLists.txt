pkg_check_modules(SORTIE_SHELL REQUIRED IMPORTED_TARGET libedit libutf8proc)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(sortie_shell ${sources})
target_link_libraries(sortie_shell PRIVATE sortie_engine PkgConfig::SORTIE_SHELL)
set_target_properties(sortie_shell PROPERTIES OUTPUT_NAME sortie RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS sortie_shell)
