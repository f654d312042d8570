C     Both kinds of directive in fixed form.
      PROGRAM MAIN
      DOUBLE PRECISION A(9, 11)
      N = 9
C$OMP TILE
C$OMP+SIZES(4, 2)
      DO 10 I = 1, N
      DO 10 J = 1, 11
   10 A(I, J) = 1D0 / (I + 3 * J)
      PRINT *, A
*$HSLOT LOOP(LI), INTERCH(LI, LJ)
      DO 30 I = 2, N
*$HSLOT LOOP(LJ)
        DO 20 J = 1, 11
          A(I, J) = A(I, J) + A(I - 1, J)
   20   CONTINUE
   30 CONTINUE
      PRINT *, A
      END
