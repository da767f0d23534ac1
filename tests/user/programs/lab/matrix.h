#pragma once
#include <stdexcept>
#define TILE_WIDTH 16
#define CHECK(call) do { cudaError_t e = (call); \
    if (e != cudaSuccess) throw std::runtime_error(cudaGetErrorString(e)); } while (0)

typedef struct {
    int width;
    size_t height;
    float* elements;
} Matrix;

static __device__ __forceinline__ float get(const Matrix m, int row, int col) {
    return row < m.height && col < m.width ? m.elements[row * m.width + col] : 0.0f;
}
