// expect: accept
// enters: 1
// rebuild: -DN=7 -DCOUNT=3
// rebuild: -DN=20+1
// rebuild: -DREAL=real
// rebuild: -DREAL=integer(8)
// rebuild: -DLOW=-1
// rebuild: -DTERM(i,j)=b(i,j)
// rebuild: -DCOUNT=2
// rebuild: -DSHARED
// rebuild: -DDAMPED
// rebuild: -DVERBOSE
permute(region(), ["j", "i"]);
