! With vectors across columns, each lane reads a column that its neighbour writes.
subroutine diagonals(n, a)
  real(8) :: a(n, n)
  !$pragma scop
  do i = 2, n
    do j = 2, n
      a(j, i) = a(j - 1, i - 1) / 2 + a(j, i)
    end do
  end do
  !$pragma endscop
end subroutine

real(8) :: a(19, 19) = reshape([(k, k = 1, 19 * 19)], [19, 19])
call diagonals(19, a)
print *, a
end
