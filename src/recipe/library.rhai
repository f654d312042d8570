// The functions that every recipe has beside the primitives. Each is a few primitives, so the one
// legality check covers them all. docs/recipes.md describes them.

private fn count(what, value) {
    if type_of(value) != "i64" || value < 1 || value > 1048576 {
        throw `the ${what} must be an integer from 1 to 1048576, not ${value}`;
    }
    value
}

private fn joined(items, between) {
    items.reduce(|text, item| if text == () { `${item}` } else { text + between + item })
}

private fn name_of(s, target) {
    loops(lift(s, target))[level(s, target) - 1]
}

private fn need_nested(s, outer, inner) {
    if level(lift(s, outer), inner) != level(s, outer) + 1 {
        throw `loop ${inner} must be directly inside loop ${outer}; permute them first`;
    }
}

private fn fixed_trips(s, target) {
    trips(s, target) ?? throw `the iterations of loop ${target} grow in number with the sizes; tile it first, or state a bound with known("n <= 16")`
}

// Order

fn reverse(s, target) {
    affine(s, "[x] -> [-x]", target)[0]
}

fn scale(s, target, factor) {
    affine(s, `[x] -> [${count("factor", factor)} * x]`, target)[0]
}

fn stride(s, target, step) {
    normalize(s, target);
    scale(lift(s, target), target, count("step", step))
}

fn normalize(s) {
    let done = [];
    for statement in statements(s) {
        for at in 1..=depth(statement) {
            let one = [at, lift(statement, at)];
            if !(one in done) {
                done.push(one);
                // A loop with no one start stays as it is.
                try { normalize(statement, at); } catch {}
            }
        }
    }
}

fn matrix(s, rows) {
    matrix(s, rows, 1)
}

fn matrix(s, rows, from) {
    let inputs = [];
    let outputs = [];
    for (row, number) in rows {
        if row.len() != rows.len() {
            throw `the matrix must be square, and ${rows} is not`;
        }
        let terms = [];
        for (factor, at) in row {
            if factor != 0 {
                terms.push(if factor == 1 { `x${at}` } else { `${factor} * x${at}` });
            }
        }
        inputs.push(`x${number}`);
        outputs.push(joined(terms, " + ") ?? "0");
    }
    affine(s, `[${joined(inputs, ", ")}] -> [${joined(outputs, ", ")}]`, from)
}

fn interleave(s, target, ways) {
    let phase = name_of(s, target) + "_phase";
    affine(s, `[x] -> [${phase} = x % ${count("number of ways", ways)}, x]`, target)[0]
}

fn collapse(s, outer, inner) {
    need_nested(s, outer, inner);
    let nest = lift(s, outer);
    let name = name_of(nest, outer) + "_" + name_of(nest, inner);
    let row = max(trips(nest, inner) ?? throw `the iterations of loop ${inner} grow in number with the sizes, and a product of sizes is not affine; tile it first, or state a bound with known("n <= 16"). Threads can share both loops as they are, with parallelize(s, "${outer}", #{ collapse: 2 })`, 1);
    normalize(nest, inner);
    affine(nest, `[x, y] -> [${name} = ${row} * x + y]`, outer)[0]
}

fn schedule() {
    schedule(region())
}

// Structure

fn realign(first, second, common) {
    if common < 0 {
        throw `the number of loops to share cannot be ${common}`;
    }
    let now = shared_loops([first, second]);
    if now < common {
        fuse([first, second], common);
    } else if now > common {
        let all = lift(second, common + 1);
        let cut = max(all.index_of(statements(first)[0]), all.index_of(statements(second)[0]));
        distribute(all.extract(cut), common + 1, #{ together: true });
    }
}

fn isplit(s, condition, common) {
    let all = statements(s);
    let rest = split(all, min(common + 1, depth(all)), condition);
    let first = all.filter(|statement| !(statement in rest));
    if !first.is_empty() && !rest.is_empty() {
        if statements([first, rest])[0] in rest {
            move_before(first, rest);
        }
        realign(first, rest, common);
    }
    [first, rest]
}

fn peel(s, target, iterations) {
    split(s, target, `iteration() >= ${count("number of iterations", iterations)}`)
}

fn peel_last(s, target, iterations) {
    split(s, target, `iteration() < trips() - ${count("number of iterations", iterations)}`)
}

fn split_multiple(s, target, factor) {
    split(s, target, `iteration() < trips() - trips() % ${count("factor", factor)}`)
}

fn split_even(s, target) {
    split(s, target, "iteration() % 2 == 0")
}

fn split_middle(s, target) {
    split(s, target, "iteration() < trips() / 2")
}

fn unroll_fully(s, target) {
    unroll(s, target, max(fixed_trips(s, target), 1));
}

// Versions

fn known(condition) {
    known(region(), condition);
}

fn fork(s, condition) {
    split(s, 1, condition)
}

fn specialize(s, size, value) {
    fork(s, `${size} != ${value}`)
}

// Tiling

fn register_tile(s, row, column, rows, vectors) {
    unroll_and_jam(s, row, rows);
    vectorize(s, column);
    unroll_and_jam(s, column, vectors);
}

fn cache_block(s, targets, levels) {
    let names = [];
    for target in targets {
        names.push(name_of(s, target));
    }
    let tiles = [];
    for sizes in levels {
        tiles.push(tile(s, names, sizes));
    }
    tiles
}

fn time_tile(s, sizes) {
    let nest = lift(s, 1);
    tile(nest, schedule(nest).extract(0, sizes.len()), sizes)
}

fn wavefront(s, outer, inner) {
    skew(s, outer, inner, 1);
    parallelize(s, inner);
}

fn diamond(s, time, space, size) {
    diamond(s, time, space, size, 1)
}

fn diamond(s, time, space, size, slope) {
    need_nested(s, time, space);
    let nest = lift(s, time);
    let inner = level(nest, space);
    let wave = name_of(nest, time) + "_wave";
    let block = name_of(nest, space) + "_tile";
    let sweeps = [];
    for statement in nest {
        if depth(statement) >= inner && !(lift(statement, inner) in sweeps) {
            sweeps.push(lift(statement, inner));
        }
    }
    // Each sweep gets a time step of its own, since it reads the neighbours that the last one wrote.
    if sweeps.len() > 1 {
        scale(nest, time, sweeps.len());
        for (sweep, at) in sweeps {
            shift(sweep, inner - 1, at);
        }
    }
    let rising = `(${count("slope", slope)} * t + x) / ${count("tile size", size)}`;
    let falling = `(${slope} * t - x) / ${size}`;
    let map = `[t, x] -> [${wave} = ${rising} + ${falling}, ${block} = ${rising}, t, x]`;
    affine(nest, map, inner - 1).extract(0, 2)
}
