tandem_library(postgresql_tables SOURCES tables.cpp PUBLIC tandem::process)
