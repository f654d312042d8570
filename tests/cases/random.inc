! Seeded arrays and a digest of them, for the property test's Fortran.
      module random
      implicit none
      integer, parameter :: ns(11) = [0,1,0,3,2,5,8,9,6,16,35]
      integer, parameter :: ms(11) = [0,1,3,0,5,4,8,7,13,17,33]
      contains
      function fill(count, seed, whole) result(values)
      integer, intent(in) :: count, seed
      logical, intent(in) :: whole
      real(8) :: values(count)
      integer(8) :: state
      integer :: at
      state = seed
      do at = 1, count
        state = mod(state * 1664525 + 1013904223, 2_8**32)
        values(at) = 0.5d0 + state / 4294967311d0
        if (whole) values(at) = mod(state / 65536, 200_8) - 60
      end do
      end function

! The bits of a NaN are left open.
      subroutine show(values)
      real(8), intent(in) :: values(:)
      integer(8) :: digest
      integer :: at
      digest = 0
      do at = 1, size(values)
        if (isnan(values(at))) cycle
        digest = ieor(ishftc(digest, 7), transfer(values(at), 0_8))
      end do
      print *, digest
      end subroutine
      end module
