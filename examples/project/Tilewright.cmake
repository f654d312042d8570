# tilewright_source(TARGET SOURCE RECIPE) adds to TARGET what the recipe makes of SOURCE.

find_program(TILEWRIGHT tilewright REQUIRED)

function(tilewright_source target source recipe)
  string(MAKE_C_IDENTIFIER "${target}_${source}" name)
  cmake_path(ABSOLUTE_PATH source)
  cmake_path(ABSOLUTE_PATH recipe)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET source EXTENSION LAST_ONLY extension)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${name}.fast${extension}")

  # Never built: it puts the source in compile_commands.json, with the target's flags.
  add_library(${name} OBJECT EXCLUDE_FROM_ALL "${source}")
  set_property(TARGET ${name} PROPERTY EXPORT_COMPILE_COMMANDS ON)
  foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES)
    set_property(TARGET ${name} PROPERTY ${property} "$<TARGET_PROPERTY:${target},${property}>")
  endforeach()

  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${TILEWRIGHT}" apply "${source}" --recipe "${recipe}" -p "${CMAKE_BINARY_DIR}" -o "${output}"
    DEPENDS "${source}" "${recipe}" "${CMAKE_BINARY_DIR}/compile_commands.json"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
  set_source_files_properties("${output}" PROPERTIES INCLUDE_DIRECTORIES "${folder}")
endfunction()
