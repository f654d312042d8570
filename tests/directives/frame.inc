! Runs a kernel of two sizes and three matrices at each size, and prints a digest of the matrices.
subroutine compare(kernel)
  implicit none
  external :: kernel
  integer, parameter :: sizes(*) = [0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 17, 33]
  real(8) :: cells(40, 40, 3)
  integer(8) :: bits(size(cells)), digest
  integer :: at, cell
  do at = 1, size(sizes)
    cells = reshape([(0.5d0 + 1d0 / (3 + mod(37 * cell, 101)), cell = 1, size(cells))], shape(cells))
    call kernel(sizes(at), mod(7 * sizes(at) + 3, 23), cells(:, :, 1), cells(:, :, 2), cells(:, :, 3))
    bits = transfer(cells, bits)
    digest = 0
    do cell = 1, size(bits)
      digest = ieor(ishftc(digest, 7), bits(cell))
    end do
    print '(z16)', digest
  end do
end subroutine
