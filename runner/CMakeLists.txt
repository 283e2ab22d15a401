tandem_program(tandem
  SOURCES
    commands/list.cpp
    commands/main.cpp
    commands/verify.cpp
    commands/verify/checks.cpp
    commands/verify/conversation.cpp
  LINK
    Boost::json
    fmt::fmt
    tandem::http
    tandem::net
    tandem::spec
)
target_compile_definitions(tandem PRIVATE TANDEM_VERSION="${PROJECT_VERSION}")
