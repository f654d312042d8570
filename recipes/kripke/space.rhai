// A search space of six layouts: the orders of direction, group and zone. The loops follow the
// layout. The caller keeps its own, DGZ, and the nest may work on copies in the other.
let s = region();
let layout = param("layout", "DGZ", ["DGZ", "DZG", "GDZ", "GZD", "ZDG", "ZGD"]);
let loops_of = #{ D: ["nm"], G: ["g", "gp"], Z: ["zone"] };
let dimension_of = #{ D: 1, G: 2, Z: 3 };

let order = [];
let dimensions = [];
for letter in layout {
    order += loops_of[`${letter}`];
    dimensions.push(dimension_of[`${letter}`]);
}
permute(s, order);

if layout != "DGZ" {
    optional("copy", || {
        datacopy(s, 1, "phi", #{ layout: dimensions });
        datacopy(s, 1, "phi_out", #{ layout: dimensions });
    });
}
optional("threads", || parallelize(s, "zone"));
