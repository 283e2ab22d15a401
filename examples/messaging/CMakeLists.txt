tandem_program(example-shouting SOURCES shouting.cpp LINK tandem::host tandem::loop_epoll)
target_compile_options(example-shouting PRIVATE -O0)
