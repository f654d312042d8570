// A formula may be spelled as `show` prints it.
// expect: accept
focus("ripple");
remap(1, "[t] -> [t, row = floor_div(n, 2)]");
