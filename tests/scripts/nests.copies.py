"""Copies, unrolling and marks on loops."""
# expect: accept
import chill

chill.procedure("kernel"); chill.loop(0)
# imports: shift(region(), "i", 1);
shift(list(range(num_statements())), 1, 1)
# The nest is imperfect, so this repeats it and does not jam.
# imports: unroll(region(), "i", 2);
unroll_extra(1, 1, 2)
# imports: datacopy(1, "j", "A");
datacopy([(1, [2])], 2)
# imports: datacopy(1, "i", "B", #{ layout: [2, 1] });
datacopy_privatized(1, 1, 'B', [2],
                    False, 0)  # on two lines
# imports: prefetch(1, "k", "A", 8);
prefetch(1, 3, 'A[i][k + 8]', 0)
# imports: unroll_and_jam(region(), "j", 2);
unroll_and_jam(0, 2, 2)

loop(2, 3)
# imports: parallelize([0, 1], "i");
omp_for(0, 1, ['i'])
# writes: #pragma GCC ivdep
pragma(1, 1, 'GCC ' + "ivdep")
# writes: Not verified: ignore_between(2, [0, 1])
remove_dep(1, 0)
find_stencil_shape(0)

loop(4)
# imports: datacopy(region(), "j", "B");
datacopy(0, 2, "B")
split(0, 1, 'L1 < %d' % max(7 // 2, min(1, 2)))
# says: 2
print(str(num_statements()))

loop(6)
# imports: unroll(region(), "i", 6);
unroll(0, 1, 0)
print_code()
