! A section's right side is read in full before any of it is stored.
include 'case.inc'
subroutine eliminate(n, a)
  integer, intent(in) :: n
  real(8), intent(inout) :: a(n, n)
  !$pragma scop
  do k = 1, n - 1
    a(k + 1:, k) = a(k + 1:, k) / a(k, k)
    do j = k + 1, n
      a(k + 1:n, j) = a(k + 1:n, j) - a(k + 1:n, k) * a(k, j)
    end do
  end do
  !$pragma endscop
end subroutine

subroutine overlapping(n, a, x, order)
  integer, intent(in) :: n, order(n)
  real(8), intent(inout) :: a(n, n), x(0:n + 1)
  !$pragma scop
  do k = 1, n
    x(1:n) = 0.5 * (x(0:n - 1) + x(2:))
    a(k, k:) = a(k:, k) + x(k)
    x(1:n) = x(n:1:-1) / x(1)
  end do
  a(:, ::2) = sqrt(abs(a(:, ::2))) + 1
  x(order) = x(1:n)
  a(2:, 2:) = a(:n - 1, :n - 1)
  !$pragma endscop
end subroutine

subroutine reductions(n, a, x, y)
  integer, intent(in) :: n
  real(8), intent(in) :: a(n, n)
  real(8), intent(inout) :: x(n), y(n)
  !$pragma scop
  do i = 1, n
    y(i) = dot_product(a(i, :i), x(:i)) - sum(a(:, i)**2) + product(x(i:min(n, i + 2)))
    if (sum(y(:i)) > 0) x = x / size(x(i:))
  end do
  y = y - sum(a) / 100
  !$pragma endscop
end subroutine

program sections
  use cases
  real(8), allocatable :: a(:, :), x(:), y(:), z(:)
  do k = 1, size(sizes)
    n = sizes(k)
    a = reshape(seeded(n * n, 1), [n, n])
    x = seeded(n + 2, 2)
    y = seeded(n, 3)
    call eliminate(n, a)
    call overlapping(n, a, x, [(n + 1 - i, i = 1, n)])
    call reductions(n, a, x, y)
    do l = 1, 2
      !$pragma scop
      z = 2 * x
      !$pragma endscop
    end do
    print *, a, x, y, z
  end do
end program
