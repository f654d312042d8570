! OpenMP's loop transformations, as Fortran spells them.

subroutine tiled(n, m, a, b, c)
  implicit real(8) (a-h, o-z)
  dimension a(40, 40), b(40, 40), c(40, 40)
  integer, parameter :: side = 4
  !$OMP PARALLEL DO COLLAPSE(2)
  !$omp tile &
  !$omp& sizes(side, 2 * side)
  do i = 1, n
    do j = 1, m
      c(i, j) = c(i, j) + a(j, i)
    end do
  end do
  !$omp end tile
  !$OMP END PARALLEL DO
end subroutine

subroutine interchanged(n, m, a, b, c)
  implicit real(8) (a-h, o-z)
  dimension a(40, 40), b(40, 40), c(40, 40)
  !$omp parallel do
  !$omp interchange
  do i = 1, n
    do j = 1, m
      c(i, j) = c(i, j) + a(j, i)
    end do
  end do
  !$omp end parallel do
end subroutine

subroutine reversed(n, m, a, b, c)
  implicit real(8) (a-h, o-z)
  dimension a(40, 40), b(40, 40), c(40, 40)
  !$omp unroll partial(2)
  !$omp reverse
  do i = 1, n
    a(i, 1) = 1.5d0 * a(i, 1) + i
  end do
  !$omp end reverse
  !$omp end unroll
end subroutine

subroutine unrolled(n, m, a, b, c)
  implicit real(8) (a-h, o-z)
  dimension a(40, 40), b(40, 40), c(40, 40)
  do i = 1, n
    !$omp unroll full
    do j = 1, 3
      a(j, i) = b(i, j)
    end do
    !$omp end unroll
  end do
end subroutine

program main
  external tiled
  external interchanged
  external reversed
  external unrolled
  call compare(tiled)
  call compare(interchanged)
  call compare(reversed)
  call compare(unrolled)
end program

include 'frame.inc'
