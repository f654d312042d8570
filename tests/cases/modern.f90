! Modules, kinds, array descriptors, components and constructs.
include 'case.inc'
module fields
  use, intrinsic :: iso_fortran_env, only: real32, int64
  use cases, only: wp => dp
  implicit none
  integer, parameter :: halo = 1, width = 40
  real(wp), parameter :: weights(-1:1) = [0.25_wp, 0.5_wp, 0.25_wp]
  real(wp), allocatable :: global(:, :)
  type :: base
    integer :: n
  end type
  type, extends(base) :: grid
    real(wp), allocatable :: u(:, :)
    real(wp), pointer :: v(:, :) => null()
  contains
    procedure :: smooth
  end type
  interface twice
    module procedure scaled
  end interface
contains
  subroutine smooth(self)
    class(grid), intent(inout) :: self
    integer :: i, j, d
    !$pragma scop
    columns: do j = 1, self%n
      rows: do i = 1, self % n; self%v(i, j) = 0
        do d = -halo, halo
          if (d == 0 .and. i == j) cycle
          self%v(i, j) = self%v(i, j) + &  ! it's weighted
            & weights(d) * self%u(i + d, j)
        enddo
      end do rows
    end do columns
    !$pragma endscop
  end subroutine

  pure subroutine scaled(a, mask, factor)
    real(wp), intent(inout) :: a(0:, :)
    logical, intent(inout) :: mask(:, :)
    real(real32), intent(in), optional :: factor
    integer(int64) :: i, j
    if (.not. present(factor)) return
    !$pragma scop
    do j = 1, size(a, dim=2)
      do i = lbound(a, 1), ubound(a, 1)
        mask(i + 1, j) = mask(i + 1, j) .neqv. a(i, j) > 1
        a(i, j) = merge(a(i, j) * factor, -a(i, j)**3, mask(i + 1, j)) + real(i, kind(1d0))
      end do
    end do
    !$pragma endscop
  end subroutine

  subroutine bounds(low, high, a)
    integer, intent(in) :: low, high
    real(wp), intent(inout) :: a(low:high, low - 1:*)
    real(wp) :: fixed(width, 2)
    integer :: i, j, last
    fixed = 1
    last = high
    !$pragma scop
    do concurrent (i = low:high, j = low:high:2, i /= j)
      a(i, j) = a(i, j - 1) + global(i, 1) * fixed(min(i - low + 1, width), 2)
    end do
    do i = low, last
      last = last - 1
      a(i, low) = nint(a(i, low) * 7) + floor(-a(i, low)) + ceiling(a(i, low)) + 2**modulo(i, 3)
    end do
    do j = 1, j - j + 2
      fixed(j, 1) = min(a(low, low - 1), huge(1.0_wp), real(sign(j, low), wp)) + epsilon(1.0)
    end do
    !$pragma endscop
    print *, i, j, last, fixed
  end subroutine
end module

program modern
  use cases
  use fields
  implicit none
  type(grid), target :: g
  real(dp), target :: a(20, 20)
  logical :: mask(20, 20)
  integer :: at, n, i, j
  allocate (global(-3:20, 2))
  global = 0.5
  do at = 1, size(sizes)
    n = sizes(at)
    allocate (g%u(0:n + 1, n), g%v(n, n))
    g%n = n
    g%u(:, :) = reshape(seeded(n * (n + 2), 1), [n + 2, n])
    a = reshape(seeded(400, 2), [20, 20])
    mask = a < 0.8
    call g%smooth()
    call twice(a, mask, 1.5)
    call twice(a(1:n:2, :), mask(1:n:2, :), 0.5)
    call bounds(-2, n - 3, a)
    call inner()
    associate (u => g%u, m => n - 1)
      !$pragma scop
      do j = 1, m
        u(j, j + 1) = g%u(j - 1, j) + a(j, 1)
      end do
      !$pragma endscop
    end associate
    print *, g%u, g%v, a, mask
    deallocate (g%u, g%v)
  end do
contains
  subroutine inner()
    integer :: j
    !$pragma scop
    do j = 1, n
      do i = j, n
        a(i, j) = a(i, j) + g%v(j, i)
      end do
    end do
    !$pragma endscop
    if (n > 0) call report()
  end subroutine

  subroutine report()
    print *, i
  end subroutine
end program
