c     With --function, loops are found around what a region cannot hold.
      subroutine solve(n, a, x)
      real*8 a(n, n), x(n), s
      s = 0
      k = 0
    1 k = k + 1
      do 10 j = 1, n
        x(j) = x(j) + s
        s = x(j) / 4
   10 continue
      do 20 j = 1, n
        if (x(j) .lt. 0) call exit(1)
        do 20 i = 1, n
   20 a(i, j) = a(i, j) + x(j)
c$omp parallel do
c$omp+ private(l)
      do m = 1, n
        do l = 1, n
          a(m, l) = a(m, l) * 0.5
        end do
      end do
c$omp end parallel do
      select case (k)
      case (1)
        do i = 1, n
          x(i) = a(i, i)
        end do
      case default
        where (x .gt. 3)
          x = 3
        end where
      end select
      if (k .lt. 3) goto 1
      end

      real*8 a(9, 9), x(9)
      data a, x /81 * 1.5d0, 9 * 0.25d0/
      call solve(9, a, x)
      print *, a, x
      end
