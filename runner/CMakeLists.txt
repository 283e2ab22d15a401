# Each may include only those before it.
foreach(part plan analysis output host trial session commands)
  add_subdirectory(${part})
endforeach()
