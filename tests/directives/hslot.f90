! The examples of HSLOT's talk.

subroutine collapsed(n, m, a, b, c)
  implicit real(8) (a-h, o-z)
  dimension a(40, 40), b(40, 40), c(40, 40)
  integer, parameter :: k = 5
  integer :: r
!$hslot loop(L1)
!$hslot collapse(L1, L2, LC), &
  fuse([LC,L3],same,L3)
  do i = 1, n
!$hslot loop(L2)
    do j = 1, k
      a(j, i) = a(j, i) + 1
    end do
  end do
!$hslot loop(L3)
  do r = 1, n*k
    b(mod(r, 40) + 1, r / 40 + 1) = r
  end do
end subroutine

subroutine collapsed_for_threads(n, m, a, b, c)
  implicit real(8) (a-h, o-z)
  dimension a(40, 40), b(40, 40), c(40, 40)
!$hslot loop(L1), collapse(L1, L2, LC), &
!$hslot& openmp(for, LC)
  do i = 1, n
!$hslot loop(L2)
    do j = 1, m
      a(j, i) = a(j, i) + 1
    end do
  end do
end subroutine

subroutine merged(n, m, a, b, c)
  implicit real(8) (a-h, o-z)
  dimension a(40, 40), b(40, 40), c(40, 40)
!$hslot loop(L1)
  do i = 2, n-1
    b(i, 1) = 0.3d0 * a(i-1, 1) + a(i, 1) + a(i+1, 1)
  end do
!$hslot loop(L2)
  do j = 2, n-1
    a(j, 1) = b(j, 1)
  end do
!$hslot peel(L1,first(1)), fuse([L1,L2], different, L2, LF)
end subroutine

subroutine forked(n, m, a, b, c)
  implicit real(8) (a-h, o-z)
  dimension a(40, 40), b(40, 40), c(40, 40)
!$hslot loop(L)
!$hslot fork(L,multiple(4),LMOD4,LMOD3), normalize(LMOD4,LMOD4), unroll(LMOD4,4)
!$hslot fork(LMOD3,multiple(3),LMOD3,L), unroll(LMOD3,3)
  do i = 1, n
    a(i, 1) = 1.5d0 * a(i, 1) + i
  end do
end subroutine

subroutine even(n, m, a, b, c)
  implicit real(8) (a-h, o-z)
  dimension a(40, 40), b(40, 40), c(40, 40)
!$hslot loop(L1), fuse([L1,L2],same,L2,LF)
  do i = 1, n
    a(i, 1) = 1.5d0 * a(i, 1) + i
  end do
  c(1, 1) = 7
!$hslot loop(L2)
  do j = 1, n
    b(j, 1) = b(j, 1) * a(j, 1)
  end do
end subroutine

subroutine uneven(n, m, a, b, c)
  implicit real(8) (a-h, o-z)
  dimension a(40, 40), b(40, 40), c(40, 40)
!$hslot loop(L1), fuse([L1,L2],different,L2,LF,[L1R,L2R]), unroll(L2R,2)
  do i = 1, n
    a(i, 1) = 1.5d0 * a(i, 1) + i
  end do
  c(1, 1) = 7
!$hslot loop(L2)
  do j = 1, m
    b(j, 1) = b(j, 1) * a(j, 1)
  end do
end subroutine

subroutine interleaved(n, m, a, b, c)
  implicit real(8) (a-h, o-z)
  dimension a(40, 40), b(40, 40), c(40, 40)
!$hslot loop(L), &
  nest(L, interleave(J,4), LNEW)
  do i = 1, n
    a(i, 1) = 1.5d0 * a(i, 1) + i
  end do
end subroutine

subroutine tiled(n, m, a, b, c)
  implicit real(8) (a-h, o-z)
  dimension a(40, 40), b(40, 40), c(40, 40)
  integer, parameter :: bx = 4, by = 8
!$hslot loop(LX)
!$hslot tile([LX,LY],[BX,BY],[LXT,LYT])
  do i = 1, n, 1
!$hslot loop(LY)
    do j = 1, m, 1
      c(i, j) = c(i, j) + a(j, i)
    end do
  end do
end subroutine

subroutine swapped(n, m, a, b, c)
  implicit real(8) (a-h, o-z)
  dimension a(40, 40), b(40, 40), c(40, 40)
!$hslot loop(LX), swpnest(LX,LY)
  do i = 1, n
    a(i, 1) = 2 * a(i, 1)
!$hslot loop(LY)
    do j = 1, m
      c(i, j) = c(i, j) + a(i, 1)
    end do
    b(i, 1) = c(i, 1)
  end do
end subroutine

subroutine multiplied(n, m, a, b, c)
  implicit real(8) (a-h, o-z)
  dimension a(40, 40), b(40, 40), c(40, 40)
  integer, parameter :: kbf = 4, jbf = 8
!$hslot tile([LK,LJ],[KBF,JBF],[LKO,LJO]), &
!$hslot swpnest(LI,LJO), swpnest(LI,LKO), swpnest(LJO,LKO)
!$hslot loop(LI)
  do i = 1, n
!$hslot loop(LK)
    do k = 1, n
      z = b(k, i)
!$hslot loop(LJ)
      do j = 1, n
        c(j, i) = c(j, i) + z * a(j, k)
      end do
    end do
  end do
end subroutine

subroutine specialized(n, m, a, b, c)
  implicit real(8) (a-h, o-z)
  dimension a(40, 40), b(40, 40), c(40, 40)
  beta = 1 + mod(n, 2)
  alpha = merge(0d0, -0d0, n < 8) * (1 + mod(n, 3)) + max(0, n - 16)
!$hslot specialize([L1,L2], true, &
                  [BETA,ALPHA],[1.0,0.0]), unroll(L1_SPEC, 2), hoists(L2)
  do j = 1, n
!$hslot loop(L1)
    do i = 1, m
      c(i, j) = beta * c(i, j)
    end do
    do l = 1, n
      temp = alpha * b(l, j)
!$hslot loop(L2)
      do i = 1, m
        c(i, j) = c(i, j) + temp * a(i, l)
      end do
    end do
  end do
end subroutine

subroutine fissioned(n, m, a, b, c)
  implicit real(8) (a-h, o-z)
  dimension a(40, 40), b(40, 40), c(40, 40)
!$hslot loop(L)
!$hslot fission(L, [L1,L2], [both,none], [LI1,LI2]), interch(LI1, L1)
  do i = 1, n
    a(i, 1) = 1.5d0 * a(i, 1)
!$hslot loop(L1)
    do j = 1, m
      b(i, j) = b(i, j) + a(i, 1)
    end do
!$hslot loop(L2)
    do k = 1, m
      c(k, i) = c(k, i) + b(i, k)
    end do
    c(1, i) = 2 * c(1, i)
  end do
end subroutine

subroutine divided(n, m, a, b, c)
  implicit real(8) (a-h, o-z)
  dimension a(40, 40), b(40, 40), c(40, 40)
!$hslot loop(L), split(L, round(4), L1, L2), split(L2, evenodd, L3, L4)
!$hslot split(L4, middle, L5, L6), stride(L1, 2), ivarep(L3)
  do i = 1, n
    a(i, 1) = 1.5d0 * a(i, 1) + i
  end do
end subroutine

subroutine peeled(n, m, a, b, c)
  implicit real(8) (a-h, o-z)
  dimension a(40, 40), b(40, 40), c(40, 40)
!$hslot loop(L), peel(L, first(2), last(1)), openmp(for,L)
  do i = 1, n
    a(i, 1) = 1.5d0 * a(i, 1) + i
  end do
  b(1, 1) = i
end subroutine

program main
  external collapsed
  external collapsed_for_threads
  external merged
  external forked
  external even
  external uneven
  external interleaved
  external tiled
  external swapped
  external multiplied
  external specialized
  external fissioned
  external divided
  external peeled
  call compare(collapsed)
  call compare(collapsed_for_threads)
  call compare(merged)
  call compare(forked)
  call compare(even)
  call compare(uneven)
  call compare(interleaved)
  call compare(tiled)
  call compare(swapped)
  call compare(multiplied)
  call compare(specialized)
  call compare(fissioned)
  call compare(divided)
  call compare(peeled)
end program

include 'frame.inc'
