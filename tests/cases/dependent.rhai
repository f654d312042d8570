// expect: accept
// enters: 11
// Illegal halfway, and legal at the end.
permute("sweep", ["j", "i"]);
if legal() { throw "the permutation alone is illegal"; }
skew("sweep", "j", "i", 1);

fn expect(actual, wanted) {
    if actual != wanted { throw `${actual} is not ${wanted}`; }
}
expect(is_parallel("sweep", "i"), false);
expect(is_parallel("ahead", "i"), true);
expect(legal(|| reverse("cycle", "i")), false);
expect(legal(|| reverse("ahead", "i")), true);
expect(legal(|| reverse("ahead", "missing")), false);
expect(dependences("sweep").map(|each| each.distances), [[[0, 0], [1, 1]], [[1, 1], [0, 0]]]);
expect([is_perfect("cycle"), is_perfect(region())], [true, false]);
expect([lift(1, "cycle"), statements("1.1"), statements("2")], [[1, 2], [2], [3]]);
expect(inner_loops(region()).map(|each| each.level), [2, 1, 1]);
expect([trips("cycle", "i"), footprint("cycle", "i", "B")], [(), ()]);
expect(spaces("ahead").starts_with("statement 3: [i] -> [i] : "), true);
expect(code("ahead").contains("C[0][i] = B[1][i + 1];") && !code("ahead").contains("A["), true);

import "imported/blocks" as blocks;
blocks::cut("cycle", 4);
expect([trips("cycle", "i"), level("cycle", "i"), footprint("cycle", "i", "B")], [4, 2, 80]);
