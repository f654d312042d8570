// expect: accept
// enters: 1
// rebuild: -DN=57 -DTRACE
// rebuild: -DN=30+10
// rebuild: -DREAL=float
// rebuild: -DSCALE=2
// rebuild: -DLAG=1
// rebuild: -DORDER=3
// rebuild: -DUNDAMPED
// rebuild: -DPLAIN
// rebuild: -DRESTRICT=
permute(region(), ["j", "i"]);
