// Armadillo without LAPACK, BLAS or OpenMP: it then needs no Fortran library to
// link, and is safe inside our own threads.
#pragma once

#define ARMA_DONT_USE_WRAPPER
#define ARMA_DONT_USE_LAPACK
#define ARMA_DONT_USE_BLAS
#define ARMA_DONT_USE_ARPACK
#define ARMA_DONT_USE_SUPERLU
#define ARMA_DONT_USE_OPENMP
#define ARMA_DONT_PRINT_EXCEPTIONS
#define ARMA_WARN_LEVEL 0

#include <armadillo>
