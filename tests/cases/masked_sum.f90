! Under a mask, several lanes add to one cell.
subroutine tally(n, a, d)
  integer :: a(n, n), d(n)
  !$pragma scop
  do i = 1, n
    do j = 1, n
      if (i > j) d(j) = d(j) + a(i, j)
    end do
  end do
  !$pragma endscop
end subroutine

integer :: a(37, 37) = 3, d(37) = 1
call tally(37, a, d)
print *, d
end
