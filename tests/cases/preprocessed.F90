/* An output stays right when it is built with other macros. It's C's comment. */
#ifndef REAL
#define REAL real(8)
#endif
#ifndef N
#define N 40
#endif
#ifndef LOW
#define LOW 1
#endif
#ifndef TERM
#define TERM(i, j) b(j, i) * \
  0.5
#endif
#ifndef COUNT
#define COUNT 3
#endif
program preprocessed
  implicit none
  integer, parameter :: rounds = COUNT, length = 12 * COUNT
  REAL :: a(LOW:2 * N, 2 * N), b(2 * N, 2 * N), t
#ifdef SHARED
  equivalence (a, b)
#endif
  integer :: i, j, r
  a = 1
  b = reshape([(mod(i, 7), i = 1, size(b))], shape(b))
  !$pragma scop
  do r = 1, rounds
    do i = 1, 2 * N
      do j = 1, min(N, length)
        t = TERM(i, j)
#ifdef DAMPED
        t = t / 2
#endif
        a(i, j) = a(i, j) + t
      end do
    end do
  end do
  !$pragma endscop
#ifdef VERBOSE
  print *, t
#endif
  !$ print *, j
  print *, a
end program
