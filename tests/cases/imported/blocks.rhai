fn cut(s, size) {
    tile(s, "i", size)
}

fn flip(s) {
    reverse(s, "i");
}
