# lcadvise_check(TARGET [BASELINE FILE] [MIN_OCCUPANCY P] [NO_SPILLS] [GPU NAME]
#                [LAUNCHES FILE] [SARIF FILE] [OPTIONS OPTION...])
#
# Adds TARGET-check-kernels to the default build, which runs `lcadvise check` on a program or a
# library of any kind. With a baseline, building TARGET-accept-kernels writes it.
# BASELINE and LAUNCHES are taken from the current source folder, and SARIF from the build folder.
function(lcadvise_check target)
  cmake_parse_arguments(PARSE_ARGV 1 arg NO_SPILLS "BASELINE;MIN_OCCUPANCY;GPU;LAUNCHES;SARIF" OPTIONS)
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "lcadvise_check: '${arg_UNPARSED_ARGUMENTS}${arg_KEYWORDS_MISSING_VALUES}' "
      "is no keyword, or lacks its value; put the command's other options after OPTIONS")
  elseif(NOT TARGET ${target})
    message(FATAL_ERROR "lcadvise_check: there is no target '${target}'; add it first")
  elseif(NOT TARGET lcadvise::command)
    message(FATAL_ERROR "lcadvise_check: this installation has no lcadvise command; install it")
  endif()

  get_target_property(type ${target} TYPE)
  if(type STREQUAL "OBJECT_LIBRARY")
    set(check lcadvise::command check --from $<TARGET_OBJECTS:${target}>)
  else()
    set(check lcadvise::command check --from $<TARGET_FILE:${target}>)
  endif()
  foreach(keyword BASELINE LAUNCHES SARIF MIN_OCCUPANCY GPU)
    if(NOT DEFINED arg_${keyword})
      continue()
    endif()
    set(value "${arg_${keyword}}")
    if(keyword MATCHES "^(BASELINE|LAUNCHES)$")
      get_filename_component(value "${value}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_SOURCE_DIR}")
    elseif(keyword MATCHES "^SARIF$")
      get_filename_component(value "${value}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
    endif()
    string(REPLACE _ - option ${keyword})
    string(TOLOWER ${option} option)
    list(APPEND check --${option} "${value}")
  endforeach()
  if(arg_NO_SPILLS)
    list(APPEND check --no-spills)
  endif()
  list(APPEND check ${arg_OPTIONS})

  # Not a step of the target itself, whose file make would delete after a failure.
  # SARIF names source files from the working folder.
  set(settings WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}" COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${target}-check-kernels ALL COMMAND ${check} ${settings}
    COMMENT "Checking the kernels of ${target}")
  add_dependencies(${target}-check-kernels ${target})
  if(DEFINED arg_BASELINE)
    add_custom_target(${target}-accept-kernels COMMAND ${check} --update ${settings})
    add_dependencies(${target}-accept-kernels ${target})
  endif()
endfunction()
