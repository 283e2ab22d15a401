target_sources(tandem_messaging PRIVATE binder.cpp)
target_sources(tandem_backends_spec PRIVATE spec.cpp)
target_sources(tandem_backends_runner PRIVATE runner.cpp)
target_sources(tandem_backends_app PRIVATE server.cpp)
