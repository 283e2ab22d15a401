find_package(OpenSSL 3 REQUIRED)

tandem_library(runner
  SOURCES
    src/analysis/analyse.cpp
    src/analysis/comparison.cpp
    src/analysis/crossover.cpp
    src/analysis/figures.cpp
    src/analysis/gate.cpp
    src/analysis/limit.cpp
    src/analysis/messages.cpp
    src/analysis/pairing.cpp
    src/analysis/recovery.cpp
    src/analysis/rounds.cpp
    src/analysis/summary.cpp
    src/analysis/warnings.cpp
    src/companions/companion.cpp
    src/companions/postgresql.cpp
    src/companions/private_home.cpp
    src/companions/private_postgresql.cpp
    src/companions/rabbitmq.cpp
    src/hosts/notes.cpp
    src/hosts/readings.cpp
    src/hosts/remote.cpp
    src/hosts/site.cpp
    src/interrupt.cpp
    src/messages/ledger.cpp
    src/messages/watch.cpp
    src/output/csv.cpp
    src/output/folder.cpp
    src/output/json.cpp
    src/output/progress.cpp
    src/output/report.cpp
    src/output/text.cpp
    src/planning/expectation.cpp
    src/planning/machine.cpp
    src/planning/plan.cpp
    src/planning/preflight.cpp
    src/planning/provenance.cpp
    src/session.cpp
    src/trial.cpp
    src/trials/aim.cpp
    src/trials/counters.cpp
    src/trials/executor.cpp
    src/trials/loading.cpp
    src/trials/measurement.cpp
    src/trials/output.cpp
    src/trials/scratch.cpp
    src/trials/server.cpp
    src/trials/window.cpp
    src/words.cpp
  PUBLIC
    tandem::load
    tandem::net
    tandem::process
    tandem::spec
  PRIVATE
    Boost::json
    fmt::fmt
    tandem::messaging
    OpenSSL::Crypto
    tandem::stats
    tandem::tls
    tandem::wrk
)
target_compile_definitions(tandem_runner PRIVATE
  TANDEM_VERSION="${PROJECT_VERSION}"
  TANDEM_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  TANDEM_BUILD="$<CONFIG>")
file(READ src/hosts/session.sh session_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/hosts/session.sh)
configure_file(src/hosts/session_script.hpp.in generated/session_script.hpp @ONLY)
target_include_directories(tandem_runner PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
# Boost.JSON 1.81 cannot read a std::map where Boost.Range has been included.
set_source_files_properties(src/output/json.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

target_compile_definitions(tandem_runner PRIVATE TANDEM_HAS_RABBITMQ=$<BOOL:${RABBITMQ_LIBRARY}>)

tandem_program(tandem
  SOURCES
    commands/broker.cpp
    commands/compare.cpp
    commands/database.cpp
    commands/list.cpp
    commands/load.cpp
    commands/main.cpp
    commands/report.cpp
    commands/run.cpp
    commands/verify.cpp
    commands/verify/checks.cpp
    commands/verify/conversation.cpp
  LINK
    Boost::json
    fmt::fmt
    tandem::http
    tandem::runner
    tandem::tls
    tandem::wrk
)
