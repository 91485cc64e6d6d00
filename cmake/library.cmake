target_compile_definitions(sortie_executor PRIVATE SORTIE_VERSION="${PROJECT_VERSION}")
