! Seeded values for the Fortran programs. Either source form reads this.
      module cases
      implicit none
      integer, parameter :: dp = selected_real_kind(15, 300)
      integer, parameter :: sizes(6) = [0, 1, 2, 5, 9, 19]
      contains
      function seeded(count, seed) result(values)
      integer, intent(in) :: count, seed
      real(dp) :: values(count)
      integer :: at
      do at = 1, count
        values(at) = 0.5_dp + mod(at * at * 37 + seed * 11, 101) / 97d0
      end do
      end function
      end module
