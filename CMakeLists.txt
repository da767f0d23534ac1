cmake_minimum_required(VERSION 3.22)
project(warpsweep LANGUAGES CXX)

option(WARPSWEEP_CUDA "Build the cuda backend if a CUDA Toolkit is found" ON)
option(WARPSWEEP_TESTS "Build the tests" OFF)
option(WARPSWEEP_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_package(nlohmann_json 3.10 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost QUIET CONFIG COMPONENTS context)
find_package(benchmark 1.7.1 QUIET CONFIG)
include(cmake/cuda.cmake)

# What every target of the project is built with.
add_library(warpsweep_common INTERFACE)
target_include_directories(warpsweep_common INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(warpsweep_common INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra $<$<BOOL:${WARPSWEEP_WERROR}>:-Werror>>
  # With optimization, g++ 12 and 13 raise these falsely inside std::string.
  $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict -Wno-maybe-uninitialized>)

# Adds the .cpp files of a folder to a target. They compile as one, since parsing the JSON and command-line
# libraries is most of the build.
function(warpsweep_add_folder target folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/(vendor_[a-z]+|[a-z]+_main)\\.cpp$")
  string(MAKE_C_IDENTIFIER ${folder} group)
  target_sources(${target} PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

add_subdirectory(harness)
add_subdirectory(variants)
if(WARPSWEEP_TESTS)
  add_subdirectory(tests)
endif()
