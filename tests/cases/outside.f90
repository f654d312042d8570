! What a Fortran region cannot hold.
subroutine outside(n, a, z, names, points)
  type point
    sequence
    real :: x
  end type
  real :: a(n, n)
  real, allocatable :: grown(:)
  complex :: z(n)
  character :: names(n)
  type(point) :: points(n)
  !$pragma scop
  do while (n > 0)
    n = n - 1
  end do
  !$pragma endscop
  !$pragma scop
  do i = 1, n
    if (a(i, 1) > 0) exit
  end do
  !$pragma endscop
  !$pragma scop
  outer: do i = 1, n
    do j = 1, n
      if (a(i, j) > 0) cycle outer
    end do
  end do outer
  !$pragma endscop
  !$pragma scop
  do i = 1, n
    call other(a(1, i))
  end do
  !$pragma endscop
  !$pragma scop
  a(1, :) = unknown(n)
  !$pragma endscop
  !$pragma scop
  a = matmul(a, a)
  !$pragma endscop
  !$pragma scop
  z = z * 2
  !$pragma endscop
  !$pragma scop
  names = 'a'
  !$pragma endscop
  !$pragma scop
  a(:, 1) = points%x
  !$pragma endscop
  !$pragma scop
  where (a > 0) a = 0
  !$pragma endscop
  !$pragma scop
  a(1:2, 1) = [1, 2]
  !$pragma endscop
  !$pragma scop
  grown = a(1:i, 1)
  !$pragma endscop
  !$pragma scop
  do i = 1, n
    print *, i
  end do
  !$pragma endscop
  if (n > 0) goto 10
  !$pragma scop
  a(:, 1) = 0
10 a(:, 2) = 0
  !$pragma endscop
  !$pragma scop
  do i = 1, n
    !$ a(i, 1) = 0
  end do
  !$pragma endscop
end subroutine
