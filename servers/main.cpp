#include "tandem/host/run.hpp"

int main(int argc, char** argv) { return tandem::host::run(argc, argv); }
