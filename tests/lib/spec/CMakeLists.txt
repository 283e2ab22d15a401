tandem_test(scenario
  SOURCES
    scenario/backends_test.cpp
    scenario/catalogue_test.cpp
    scenario/database_test.cpp
    scenario/inputs_test.cpp
    scenario/mistakes_test.cpp
    scenario/reading_test.cpp
    scenario/secrets_test.cpp
  LINK tandem::backends_spec)
target_compile_definitions(scenario_test PRIVATE TANDEM_CHECKOUT="${PROJECT_SOURCE_DIR}")

tandem_test(load_spec
  SOURCES command_line_test.cpp load_test.cpp redactor_test.cpp units_test.cpp
  LINK tandem::spec Boost::headers)
