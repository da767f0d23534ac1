# Finds the CUDA Toolkit and the vendors' libraries, all of which are optional. Sets WARPSWEEP_HAVE_CUDA.
set(WARPSWEEP_HAVE_CUDA OFF)
if(WARPSWEEP_CUDA)
  find_package(CUDAToolkit 12.8 QUIET)
endif()
if(NOT WARPSWEEP_CUDA OR NOT TARGET CUDA::nvrtc OR NOT TARGET CUDA::cudart_static)
  message(STATUS "warpsweep: without a CUDA Toolkit of 12.8 or later, only the cpu backend is built")
  return()
endif()
set(WARPSWEEP_HAVE_CUDA ON)

# nvcc builds only the CUB baselines. CUB tunes for the architecture that it is compiled for, so that is the
# one in this machine where there is one.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE capabilities RESULT_VARIABLE failed ERROR_QUIET)
  string(REPLACE "." "" capabilities "${capabilities}")
  string(REGEX MATCHALL "(7[5-9]|[89][0-9]|1[0-9][0-9])" capabilities "${capabilities}")
  list(REMOVE_DUPLICATES capabilities)
  if(failed OR NOT capabilities)
    set(capabilities 75-real 80-real 90)
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${capabilities} CACHE STRING "The GPUs that the CUB baselines are built for")
endif()
if(NOT CMAKE_CUDA_COMPILER)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
enable_language(CUDA)
set(CMAKE_CUDA_STANDARD 20)
# CMake knows this flag only from 3.25.2.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

# Builds lib/vendor_<name>.so from every variants/*/vendor_<name> file, if the header and libraries are found.
function(warpsweep_vendor_module name)
  cmake_parse_arguments(PARSE_ARGV 1 wanted "" "HEADER" "LIBRARIES")
  # scripts/setup puts libraries that the toolkit lacks into cuda/ in the build folder.
  set(hints ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_LIBRARY_DIR}
    ${PROJECT_BINARY_DIR}/cuda/include ${PROJECT_BINARY_DIR}/cuda/lib)
  find_path(${name}_INCLUDE_DIR ${wanted_HEADER} HINTS ${hints} PATH_SUFFIXES cccl)
  set(parts ${${name}_INCLUDE_DIR})
  foreach(library IN LISTS wanted_LIBRARIES)
    find_library(${library}_LIBRARY ${library} HINTS ${hints})
    list(APPEND parts ${${library}_LIBRARY})
  endforeach()
  if(parts MATCHES "NOTFOUND")
    message(STATUS "warpsweep: without ${name}, its vendor baselines will be skipped")
    file(REMOVE ${PROJECT_BINARY_DIR}/lib/vendor_${name}.so)
    return()
  endif()

  list(POP_FRONT parts include_dir)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/variants/*/vendor_${name}.c*)
  add_library(vendor_${name} MODULE ${sources})
  target_include_directories(vendor_${name} SYSTEM PRIVATE ${include_dir})
  target_link_libraries(vendor_${name} PRIVATE warpsweep_common ${parts} CUDA::cudart_static)
  set_target_properties(vendor_${name} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
endfunction()
