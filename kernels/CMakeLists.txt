# The kernels as headers for nvcc. They need no library, so another project can add this folder alone.
add_library(warpsweep_kernels INTERFACE)
add_library(warpsweep::kernels ALIAS warpsweep_kernels)
set_target_properties(warpsweep_kernels PROPERTIES EXPORT_NAME kernels)
target_include_directories(warpsweep_kernels INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
# CMake knows the feature cuda_std_20 only from 3.25.2.
target_compile_options(warpsweep_kernels INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
