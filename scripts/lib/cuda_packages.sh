# The part of scripts/setup that stands in for a missing CUDA Toolkit, with NVIDIA's own packages from PyPI.
# They are installed for a GPU that has no toolkit, and for the tests, which compile every kernel and baseline.

# The toolkit's folder, if one of 12.8 or later is installed.
system_toolkit() {
  local nvcc release
  for nvcc in "${CUDAToolkit_ROOT:-}/bin/nvcc" "$(command -v nvcc)" /usr/local/cuda/bin/nvcc; do
    release=$("$nvcc" --version 2>/dev/null | sed -n 's/.*release \([0-9]*\)\.\([0-9]*\).*/\1 * 100 + \2/p')
    if [[ -n $release ]] && (($release >= 1208)); then
      dirname "$(dirname "$(realpath "$nvcc")")"
      return
    fi
  done
}

driver_major() { nvidia-smi --query-gpu=driver_version --format=csv,noheader 2>/dev/null | sed -n '1s/^\([0-9]\+\)\..*/\1/p'; }

missing_cuda_packages() {
  local toolkit driver
  toolkit=$(system_toolkit)
  driver=$(driver_major || true)
  if [[ -z $toolkit ]]; then
    [[ -x $build/cuda/bin/nvcc ]] && return 0
    # These packages are of CUDA 13, which needs driver 580.
    if [[ -n $driver ]] && ((driver < 580)); then return 0; fi
    [[ -n $driver || $tests == ON ]] || return 0
    echo 'cuda-toolkit[nvcc,nvvm,crt,cudart,nvrtc,nvtx,profiler,cccl,npp,cublas]==13.0.2'
    echo 'nvidia-cudnn-cu13==9.*'
  elif [[ $tests == ON && ! -f $toolkit/include/nppi.h && ! -f $build/cuda/include/nppi.h ]]; then
    if "$toolkit/bin/nvcc" --version | grep -q 'release 13'; then echo 'cuda-toolkit[npp]==13.0.2'; fi
  fi
}

# Links the packages' folders into build/cuda, in the layout and with the unversioned names that CMake expects.
link_cuda_packages() {
  local part library
  mkdir -p "$build/cuda"
  for part in "$build"/venv/lib/python3*/site-packages/nvidia/{cu13,cudnn}; do
    [[ -d $part ]] && cp -alf "$part/." "$build/cuda/"
  done
  ln -sfn lib "$build/cuda/lib64"
  for library in "$build"/cuda/lib/*.so.*; do ln -sf "${library##*/}" "${library%%.so.*}.so"; done
}

install_cuda_packages() {
  local missing toolkit driver
  mapfile -t missing < <(missing_cuda_packages)
  if ((${#missing[@]} > 0)); then
    if pip_install "${missing[@]}"; then link_cuda_packages; else echo "Going on without these optional parts of CUDA" >&2; fi
  fi

  toolkit=$(system_toolkit)
  driver=$(driver_major || true)
  [[ -z $toolkit && -x $build/cuda/bin/nvcc ]] && toolkit=$build/cuda
  [[ -n $toolkit ]] && cmake_options+=("-DCUDAToolkit_ROOT=$toolkit")
  if [[ -z $toolkit && -n $driver ]]; then
    echo "This GPU needs a CUDA Toolkit of 12.8 or later that suits driver $driver. Only the cpu backend is built." >&2
  fi
}
