! Vector code of each kind, at sizes around the edges of vectors and tiles.
#ifndef NUMBER
#define NUMBER real(8)
#endif
program lanes
  implicit none
  integer, parameter :: sizes(9) = [1, 2, 7, 8, 9, 17, 33, 64, 75]
  integer :: at
  do at = 1, size(sizes)
    call run(sizes(at))
  end do
contains
  subroutine run(n)
    integer, intent(in) :: n
    NUMBER :: a(n, n), b(0:n + 1, n), x(n), y(n), row(n)
    ! These hide intrinsics that new code calls.
    integer :: modulo(n), shifta, i, j, k
    a = reshape([(mod(7 * i, 11) - 4.5, i = 1, size(a))], shape(a))
    b = reshape([(mod(5 * i, 13) / 4.0, i = 1, size(b))], shape(b))
    x = [(1.0 / i, i = 1, n)]
    y = 1
    modulo = [(mod(3 * i, 17), i = 1, n)]
    shifta = 0
    !$pragma scop
    do j = 1, n
      do i = j, n
        a(i, j) = 0.25 * (b(i - 1, j) + b(i + 1, j)) - (-a(i, j)) / (x(j) + 2) + cos(x(i))
      end do
    end do
    do j = 1, n
      do i = 1, n
        y(j) = y(j) + a(i, j) * x(i)
        a(i, j) = y(j)
      end do
    end do
    do k = 1, n
      shifta = shifta + max(modulo(k), 5)
    end do
    do j = 1, n
      do i = 1, n
        row(i) = a(i, j) * 3
      end do
      do i = 1, n
        b(i, j) = row(n + 1 - i)
      end do
    end do
    !$pragma endscop
    print *, a, b, y, shifta, i, j, k
  end subroutine
end program
