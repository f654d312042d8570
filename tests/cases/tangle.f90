! isl's scheduler pivots on ever larger numbers here, while it counts few operations.
subroutine tangle(n, m, s, P, A, B, C, D, E)
integer n, m, s, P(0:s - 1)
real :: A(0:*)
real :: B(0:*)
real :: C(0:*)
real :: D(0:, 0:)
integer :: E(0:*)
real :: alpha
real :: total
integer :: i
integer :: j
integer :: k
real :: t4
alpha = 2
total = 3
i = 4
j = 5
k = 6
t4 = 7
!$pragma scop
do i = 0, n - 1, 1
  do j = 0, m - 1, 3
    D(j + 2, i) = ((A(j + 1) + C(j + 2)) - (alpha * 0.25 * A(j)))
  end do
  do j = n - 4 - 1, 0 - 4, -1
    do k = 0, n - 1, 1
      D(k, (j + 4) + 1) = D(k, (j + 4) + 1) + 0.75
      if (B(((i + 1) * (s + 2) + (j + 4) + 1) * (s + 2) + k) > 1) then
        D(s - 1 + 0:1 + 0:-1, (j + 4) + 0) = D(k + 0, 0:s - 2 + 0) / 2 + merge(1, 0, E(1 + 0:s - &
            &1 + 0) > D(k + 2, (j + 4) + 2))
      end if
    end do
    do k = 0, n - 1, 1
      t4 = ((alpha * 0.125 * A(k + 1) + alpha) + (A(k + 2) - alpha))
      E(0:s - 2 + 0) = E(0:s - 2 + 0) / 2 + merge(1, 0, D(s - 1 + 0:1 + 0:-1, (j + 4) + 0) > E(k &
          &+ 1))
    end do
  end do
  if (.not. (i > 2 .and. n > m)) then
    do j = 0 - 4, n - 4 - 1, 2
      do k = 0, n - 1, 1
        D(P(k), (j + 4)) = D(P(k), (j + 4)) + (alpha * 0.125 * merge(dble(C(k + 2)), dble(B(((i) &
            &* (s + 2) + (j + 4) + 2) * (s + 2) + k + 2)), k < i + 2) + (B(((i + 1) * (s + 2) + &
            &mod((j + 4), 3)) * (s + 2) + k + 1) - B(((i + 1) * (s + 2) + (j + 4)) * (s + 2) + k)))
      end do
    end do
  end if
end do
do i = 0, m - 1, 1
  do j = 0, m - 1, 1
    do k = 0, m - 1, 1
      total = 0.75
    end do
  end do
end do
!$pragma endscop
end subroutine
end
