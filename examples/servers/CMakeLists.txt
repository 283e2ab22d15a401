tandem_server(greeting-server greeting.cpp)
