target_sources(tandem_messaging PRIVATE binder.cpp)
