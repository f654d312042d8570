pure integer(8) function @($steps, $side)
  integer(8), intent(in) :: $steps, $side
  integer(8) :: $at(2), $half
  $at = 0
  $half = 1
  do while ($half < $side)
    select case (mod($steps / $half**2, 4_8))
    case (0); $at = [$at(2), $at(1)]
    case (1); $at = $at + [0_8, $half]
    case (2); $at = $at + $half
    case (3); $at = [2 * $half - 1 - $at(2), $half - 1 - $at(1)]
    end select
    $half = 2 * $half
  end do
  @ = $at(1) * $side + $at(2)
end function
