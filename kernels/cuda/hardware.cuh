// All that the kernels ask of the GPU. The tests replace this one header to run them on a CPU. It
// includes nothing, so that compiling at run time needs no toolkit headers.
#pragma once

#define BIRITZ_DEVICE __device__ __forceinline__
#define BIRITZ_INLINED __attribute__((always_inline))  ///< For lambdas.
#define BIRITZ_OUTLINED __device__ __noinline__
#define BIRITZ_TABLE __device__ const
/// Every kernel takes one struct, which its body knows as `arguments`. Its registers are limited so
/// that `blocks` blocks fit a multiprocessor.
#define BIRITZ_BOUNDED_KERNEL(name, threads, blocks, Arguments) \
  extern "C" __global__ void __launch_bounds__(threads, blocks) \
      name(const __grid_constant__ Arguments arguments)
#define BIRITZ_KERNEL(name, threads, Arguments) BIRITZ_BOUNDED_KERNEL(name, threads, 1, Arguments)

extern __shared__ __align__(128) char biritz_shared_memory[];

namespace biritz::cuda {

BIRITZ_DEVICE int thread_index() { return threadIdx.x; }
BIRITZ_DEVICE int block_index() { return blockIdx.x; }
BIRITZ_DEVICE char* shared_memory() { return biritz_shared_memory; }
BIRITZ_DEVICE void sync_block() { __syncthreads(); }
BIRITZ_DEVICE void atomic_max(unsigned* target, unsigned value) { atomicMax(target, value); }

BIRITZ_DEVICE float fast_exp2(float x) {
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

BIRITZ_DEVICE float fast_reciprocal(float x) {
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
}

BIRITZ_DEVICE float fast_cos(float x) { return __cosf(x); }
BIRITZ_DEVICE float fast_sin(float x) { return __sinf(x); }
BIRITZ_DEVICE unsigned float_bits(float x) { return __float_as_uint(x); }
BIRITZ_DEVICE float float_from_bits(unsigned bits) { return __uint_as_float(bits); }
BIRITZ_DEVICE double double_from_bits(unsigned long long bits) {
  return __longlong_as_double(static_cast<long long>(bits));
}

/// A kernel launched with `Launch::overlap` calls this before it reads or writes what the kernel
/// before it may touch. It must not read such memory through __ldg or __restrict__ pointers, whose
/// loads the compiler may move above the wait.
BIRITZ_DEVICE void wait_for_previous_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

BIRITZ_DEVICE void let_next_kernel_start() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// All 32 lanes of a warp call the functions from here to `load_transposed` together.

/// The shuffle tells the compiler that all lanes have the same index, so that a branch on it needs
/// no reconvergence.
BIRITZ_DEVICE int warp_index() { return __shfl_sync(~0U, threadIdx.x / 32, 0); }

BIRITZ_DEVICE double shuffle_xor(double value, int mask) {
  return __shfl_xor_sync(~0U, value, mask);
}

#if __CUDA_ARCH__ >= 800

BIRITZ_DEVICE unsigned warp_max(unsigned value) { return __reduce_max_sync(~0U, value); }

/// sums (16 × 8) += a (16 × 16) · b (16 × 8).
BIRITZ_DEVICE void mma_k16(float (&sums)[4], const unsigned (&a)[4], const unsigned (&b)[2]) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

/// sums (16 × 8) += a (16 × 8) · b (8 × 8).
BIRITZ_DEVICE void mma_k8(float (&sums)[4], const unsigned (&a)[2], unsigned b) {
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(b));
}

/// Two transposed 8 × 8 matrices of halves. Lanes 0 to 15 name their rows in shared memory.
BIRITZ_DEVICE void load_transposed(unsigned (&matrices)[2], const char* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];"
               : "=r"(matrices[0]), "=r"(matrices[1])
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row)))
               : "memory");
}

// Two halves in one word, the first in its low bits.

BIRITZ_DEVICE unsigned pack_halves(float first, float second) {
  unsigned word;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(second), "f"(first));
  return word;
}

BIRITZ_DEVICE void unpack_halves(unsigned word, float& first, float& second) {
  asm("{ .reg .f16 a, b; mov.b32 {a, b}, %2; cvt.f32.f16 %0, a; cvt.f32.f16 %1, b; }"
      : "=f"(first), "=f"(second)
      : "r"(word));
}

// With no rounding mode named, the assembler may fuse a product into the sum that follows.

BIRITZ_DEVICE unsigned add_halves(unsigned a, unsigned b) {
  asm("add.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}

BIRITZ_DEVICE unsigned subtract_halves(unsigned a, unsigned b) {
  asm("sub.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}

BIRITZ_DEVICE unsigned multiply_halves(unsigned a, unsigned b) {
  asm("mul.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}

#endif

}  // namespace biritz::cuda
