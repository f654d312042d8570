C     Fortran 77 as it is found: fixed form, labels, implicit types.
      INCLUDE 'case.inc'
      SUBROUTINE UPDATE(M,N,K,ALPHA,A,LDA,B,LDB,BETA,C,LDC,UNIT)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      LOGICAL UNIT
      DIMENSION A(LDA,*),B(LDB,1),C(LDC,*)
      PARAMETER (ONE=1.0D+0,ZERO=0.0D+0)
C$PRAGMA SCOP
      DO 90 J = 1,N                                                     UPD00010
          IF (BETA.EQ.ZERO) THEN                                        UPD00020
              DO 50 I = 1,M
   50         C(I,J) = ZERO
          ELSE IF (BETA.NE.ONE) THEN
              DO 60, I = 1,M
                  C(I,J) = BETA*C(I,J)
   60         CONTINUE
          END IF
          DO 90 L = 1,K
              IF (B(L,J).LT.0.6D0) GO TO 90
              TE MP = ALPHA*
* It's a comment between the halves of a statement.
     +               B(L,J)
              IF (.NOT.UNIT) TEMP = TEMP/A(1,L)
              DO70I=1,M
                  C(I,J) = C(I,J) + TEMP*A(I,L)
   70         CONTINUE
   90 CONTINUE
C$PRAGMA ENDSCOP
      PRINT *, J
      END

      DOUBLE PRECISION FUNCTION STRIDE(N,X,INCX)
      REAL*8 X(0:*), W(40), V(20), SQUARE, T, SHIFT
      COMMON /WORK/ W, SHIFT
      EQUIVALENCE (W(2),V(1))
      SQUARE(T) = T**2 + SHIFT
      SHIFT = 0.25
      STRIDE = 0
      DO 5 I = 1, 40
    5 W(I) = I
c$pragma scop
      DO 10 I = 0, (N-1)*INCX, INCX
	STRIDE = STRIDE + SQUARE(X(I) - 1)
   10 CONTINUE
      DO 20 K = N, 1, -2
	IF (X(K) .GT. 1) GOTO 15
	X(K) = DSQRT(DABS(X(K))) + DMAX1(X(K), 0.7D0,
	1 DBLE(FLOAT(K)) / 9) - DSIGN(X(K), -1D0) + IABS(3 - K)
   15   CONTINUE
   20 END DO
c$pragma endscop
      PRINT *, I, K
!$pragma scop
      DO 30 I = 1, N
   30 V(I) = W(I) * 2
!$pragma endscop
      PRINT *, W
      END

      SUBROUTINE FLAT(M,N,A,LDA)
      REAL*8 A(*)
      INTEGER*2 SMALL
      SMALL = 3
*$PRAGMA SCOP
      DO 10 J = 1, N
      DO 10 I = 1, M
   10 A(I + (J-1)*LDA) = A(I + (J-1)*LDA) * SMALL + MOD(I, 3)
*$PRAGMA ENDSCOP
      END

      USE CASES
      REAL*8 A(400), B(400), C(400), STRIDE
      DO 10 IS = 1, 6
        N = SIZES(IS)
        A = SEEDED(400, 1)
        B = SEEDED(400, 2)
        C = SEEDED(400, 3)
        CALL UPDATE(N,7,N,1.5D0,A,20,B,20,0.5D0*MOD(N,3),C,20,N.GT.4)
        T = REAL(STRIDE(N,A,3))
        CALL FLAT(N,5,B,20)
        PRINT *, T, A, B, C
   10 CONTINUE
      END
