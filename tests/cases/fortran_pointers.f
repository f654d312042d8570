C     Pointers may overlap each other, or a scalar that the nest reads.
      PROGRAM POINT
      DOUBLE PRECISION, TARGET :: POOL(100)
      DOUBLE PRECISION, POINTER :: X(:), Y(:), FACTOR
      POOL = [(1D0 / I, I = 1, 100)]
      X => POOL(1:37)
      FACTOR => POOL(100)
      Y => POOL(38:74)
      CALL UPDATE
      Y => POOL(3:39)
      CALL UPDATE
      Y => POOL(64:100)
      CALL UPDATE
      Y => POOL(41:77)
      FACTOR => POOL(45)
      CALL UPDATE
      CONTAINS
      SUBROUTINE UPDATE
!$PRAGMA SCOP
      DO 10 I = 1, 37
         Y(I) = Y(I) + FACTOR * X(I) + FACTOR * FACTOR * X(I) * X(I)
   10 CONTINUE
!$PRAGMA ENDSCOP
      PRINT *, POOL, I
      END SUBROUTINE
      END
