// expect: accept
// enters: 33
fn diagonal(s, lag, vectors) {
    skew(s, "j", "i", lag);
    unroll_and_jam(s, "j", 4);
    vectorize(s, "i", #{ lanes: 4 });
    unroll_and_jam(s, "i", vectors);
}
diagonal(region("warp"), 1, 2);
diagonal(region("relax"), 2, 1);
focus("common");
split(0, "i", "i >= 2");
split(0, "i", "j >= 2");
diagonal(0, 1, 1);
