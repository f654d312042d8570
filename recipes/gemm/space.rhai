// A search space with no model in it: a loop order, two levels of tiles, and a way to share rows
// among threads.
let s = "multiply";
let order = permutation("order", ["i", "k", "j"]);
distribute(s, "i");
permute(s, order);

let outer = order.map(|name| param(`${name}_outer`, 64, powers_of_two(16, 512)));
let inner = order.map(|name| param(`${name}_inner`, 16, powers_of_two(2, 64)));
for at in 0..3 {
    require(inner[at] <= outer[at]);
}
tile(s, order, outer);
tile(s, order, inner);

let sharing = param("schedule", "static", ["static", "dynamic"]);
parallelize(s, "i_tile", #{ schedule: sharing, chunk: param("chunk", 1, powers_of_two(1, 8)) });
