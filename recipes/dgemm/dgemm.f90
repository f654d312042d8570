! General matrix product: C = alpha A B + beta C.
! Benchmark size: m=1100,n=1000,p=1200

subroutine dgemm(m, n, p, alpha, beta, c, a, b)
  implicit none
  integer, intent(in) :: m, n, p
  double precision, intent(in) :: alpha, beta, a(m, p), b(p, n)
  double precision, intent(inout) :: c(m, n)
  integer :: i, j, k

  !$pragma scop
  do j = 1, n
    do i = 1, m
      c(i, j) = c(i, j) * beta
      do k = 1, p
        c(i, j) = c(i, j) + alpha * b(k, j) * a(i, k)
      end do
    end do
  end do
  !$pragma endscop
end subroutine
