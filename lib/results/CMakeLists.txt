tandem_library(results
  SOURCES src/json.cpp src/json_text.cpp src/metrics.cpp src/server_stats.cpp src/trial.cpp
  PUBLIC tandem::process Boost::headers
  PRIVATE Boost::json fmt::fmt)
# Boost.JSON 1.81 cannot read a std::map where Boost.Range has been included.
set_source_files_properties(src/json.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
