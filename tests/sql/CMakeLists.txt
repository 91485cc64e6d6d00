file(GLOB scripts CONFIGURE_DEPENDS */*.sql)
set(run_scripts ${CMAKE_CURRENT_SOURCE_DIR}/run_scripts.py --shell $<TARGET_FILE:sortie_shell> ${scripts})
add_test(NAME sql COMMAND ${run_scripts})
add_test(NAME sql_spilling COMMAND ${run_scripts} --spill)
