// expect: accept
// enters: 11
let orders = #{
    DGZ: ["nm", "g", "gp", "zone"], DZG: ["nm", "zone", "g", "gp"],
    GDZ: ["g", "gp", "nm", "zone"], GZD: ["g", "gp", "zone", "nm"],
    ZDG: ["zone", "nm", "g", "gp"], ZGD: ["zone", "g", "gp", "nm"],
};
let layout = param("layout", "ZGD", orders.keys());
permute(region(), orders[layout]);
parallelize(region(), "zone");
