tandem_program(tandem
  SOURCES
    commands/main.cpp
  LINK
    fmt::fmt
)
target_compile_definitions(tandem PRIVATE TANDEM_VERSION="${PROJECT_VERSION}")
target_include_directories(tandem PRIVATE ../lib/spec/include)
