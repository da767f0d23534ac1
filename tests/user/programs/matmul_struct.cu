// Tiled matrix multiplication, lab 4
#include <iostream>
#include <vector>
#include <cuda_runtime.h>
#include "device_launch_parameters.h"
#include "lab/matrix.h"
#include "lab/matrix.h"
using namespace std;

__global__ void MatMul(const Matrix A, const Matrix B, Matrix C)
{
    __shared__ float As[TILE_WIDTH][TILE_WIDTH];
    __shared__ float Bs[TILE_WIDTH][TILE_WIDTH];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE_WIDTH + ty, col = blockIdx.x * TILE_WIDTH + tx;
    float value = 0;
    for (int phase = 0; phase < ceil(A.width / (float)TILE_WIDTH); phase++) {
        As[ty][tx] = get(A, row, phase * TILE_WIDTH + tx);
        Bs[ty][tx] = get(B, phase * TILE_WIDTH + ty, col);
        __syncthreads();
        #pragma unroll
        for (int e = 0; e < TILE_WIDTH; ++e) value = fmaf(As[ty][e], Bs[e][tx], value);
        __syncthreads();
    }
    if (row < C.height && col < C.width) C.elements[row * C.width + col] = value;
}

vector<float> host(64 * 64, 1.f);

int main(int argc, char* argv[])
{
    Matrix A = {64, 64, nullptr}, C = A;
    try {
        CHECK(cudaMalloc(&A.elements, host.size() * sizeof(float)));
        CHECK(cudaMalloc((void**)&C.elements, host.size() * sizeof(float)));
    } catch (const exception& e) { cerr << e.what() << endl; }
    cudaMemcpy(A.elements, host.data(), host.size() * sizeof(float), cudaMemcpyHostToDevice);
    dim3 blockDim(TILE_WIDTH, TILE_WIDTH);
    dim3 gridDim(64 / blockDim.x, 64 / blockDim.y);
    MatMul << <gridDim,
               blockDim >> >(A, A, C);
    cudaDeviceProp prop;
    cudaGetDeviceProperties(&prop, 0);
    cout << "done on " << prop.name << " <<<" << endl;
}
