tandem_test(replay SOURCES har_test.cpp lines_test.cpp routes_test.cpp LINK tandem::replay fmt::fmt)
target_compile_definitions(replay_test PRIVATE TANDEM_CHECKOUT="${PROJECT_SOURCE_DIR}")
